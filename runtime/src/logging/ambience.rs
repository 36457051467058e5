//! A panic is reported once it has unwound its spans, so they are noted as it begins.

use crate::failure::setting::{Ambience, CAPTURE_AMBIENCE};

struct Spans {
    #[cfg(feature = "tracing")]
    scope: super::tracing::Scope,
    #[cfg(feature = "opentelemetry")]
    trace: super::opentelemetry::Trace,
}

pub(super) fn follow() {
    CAPTURE_AMBIENCE.get_or_init(|| {
        || {
            Box::new(Spans {
                #[cfg(feature = "tracing")]
                scope: super::tracing::Scope::current(),
                #[cfg(feature = "opentelemetry")]
                trace: super::opentelemetry::Trace::current(),
            })
        }
    });
}

impl Ambience for Spans {
    fn restore(self: Box<Self>, deliver: Box<dyn FnOnce()>) {
        let Self {
            #[cfg(feature = "tracing")]
            scope,
            #[cfg(feature = "opentelemetry")]
            trace,
        } = *self;
        #[cfg(feature = "opentelemetry")]
        let deliver = || trace.enter(deliver);
        #[cfg(feature = "tracing")]
        let deliver = || scope.enter(deliver);
        deliver();
    }
}
