//! The recorder's store, which the first threads race to make.

use std::rc::Rc;

use loom::thread;

use crate::Plain;
use crate::published::Published;

#[test]
fn all_threads_get_the_same_value_and_see_it_whole() {
    loom::model(|| {
        let published = Rc::new(Published::<Plain>::new());
        assert!(published.get().is_none());
        let makers = [1, 2].map(|number| {
            let make = move || Plain(loom::cell::Cell::new(number));
            let published = published.clone();
            thread::spawn(move || published.get_or_make(make).0.get())
        });
        let seen = published.get().map(|value| value.0.get());
        let [first, second] = makers.map(|maker| maker.join().unwrap());
        assert_eq!([second, seen.unwrap_or(first)], [first; 2]);
    });
}
