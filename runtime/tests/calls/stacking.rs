//! Beside other attributes, in either order.

use async_trait::async_trait;
use diagnose::diagnose;
use tokio::task::yield_now;

use crate::tasks::run;
use crate::{finding, path, underlined};

type Parsed = Result<u32, std::num::ParseIntError>;

#[test]
fn under_async_trait_the_frame_covers_the_future() {
    #[async_trait]
    trait Store {
        async fn get(&self, key: &str) -> Parsed;
    }
    macro_rules! stores {
        ($($name:ident: $(#[$outer:meta])* => $(#[$inner:meta])*;)*) => {$(
            #[derive(Debug)]
            struct $name;
            $(#[$outer])*
            impl Store for $name {
                $(#[$inner])*
                async fn get(&self, key: &str) -> Parsed {
                    yield_now().await;
                    Ok(key.parse::<u32>()? + 1)
                }
            }
            let findings = run($name.get("x"));
            assert_eq!(path(&findings[0]), [concat!(stringify!($name), "::get(self: ", stringify!($name), ", key: \"x\")")]);
            assert_eq!(underlined(&findings[0].location), "key.parse::<u32>()?");
        )*};
    }
    stores! {
        Above: #[diagnose(report, show(self))] #[async_trait] =>;
        Below: #[async_trait] #[diagnose(report, show(self))] =>;
        Inside: #[async_trait] => #[diagnose(report, show(self))];
    }
}

#[test]
fn beside_tracing() {
    #[diagnose(report)]
    #[tracing::instrument(err)]
    fn above(text: &str) -> Parsed {
        Ok(text.parse::<u32>()? + 1)
    }
    #[tracing::instrument(err)]
    #[diagnose(report)]
    fn below(text: &str) -> Parsed {
        Ok(text.parse::<u32>()? + 1)
    }
    #[tracing::instrument]
    #[diagnose(report)]
    async fn later(text: &str) -> Parsed {
        yield_now().await;
        Ok(text.parse::<u32>()? + 1)
    }
    #[tracing::instrument]
    #[diagnose(report)]
    fn plain(text: &str) -> Parsed {
        Ok(text.parse::<u32>()? + 1)
    }
    let at_once = [above, below, plain].map(|parse| finding(|| parse("x")));
    for finding in at_once.into_iter().chain([run(later("x")).remove(0)]) {
        assert!(path(&finding)[0].ends_with(r#"(text: "x")"#));
        assert_eq!(underlined(&finding.location), "text.parse::<u32>()?");
    }
}

#[test]
fn beside_tokio_main() {
    #[diagnose(report)]
    #[tokio::main(flavor = "current_thread")]
    async fn above() -> Parsed {
        yield_now().await;
        Ok("x".parse::<u32>()? + 1)
    }
    #[tokio::main(flavor = "current_thread")]
    #[diagnose(report)]
    async fn below() -> Parsed {
        yield_now().await;
        Ok("x".parse::<u32>()? + 1)
    }
    for (finding, name) in [(finding(above), "above()"), (finding(below), "below()")] {
        assert_eq!(path(&finding), [name]);
        assert_eq!(underlined(&finding.location), r#""x".parse::<u32>()?"#);
    }
}

#[track_caller]
fn assert_inside(name: &str) {
    assert!(diagnose::Stack::capture(0, 1).frames[0].function.ends_with(name));
}

#[diagnose]
#[test]
fn above_test() {
    assert_inside("above_test");
}

#[test]
#[diagnose]
fn below_test() {
    assert_inside("below_test");
}

#[diagnose]
#[tokio::test]
async fn above_tokio_test() {
    yield_now().await;
    assert_inside("above_tokio_test");
}

#[tokio::test]
#[diagnose]
async fn below_tokio_test() {
    yield_now().await;
    assert_inside("below_tokio_test");
}

#[test]
fn an_items_own_options_add_to_those_of_its_container() {
    #[diagnose(skip_all, report)]
    mod jobs {
        pub fn inherited(_id: u8) -> Result<(), &'static str> {
            Err("no")
        }

        #[diagnose::diagnose(show(id))]
        pub fn own(id: u8, _other: u8) -> Result<(), u8> {
            Err(id)
        }
    }
    assert_eq!(path(&finding(|| jobs::inherited(1))), ["inherited(_id: <u8>)"]);
    assert_eq!(path(&finding(|| jobs::own(1, 2))), ["own(id: 1, _other: <u8>)"]);
}
