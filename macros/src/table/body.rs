// The statements of a function.

wire! {
    pub struct Body {
        pub ranges: Vec<Range>,
    }
}
