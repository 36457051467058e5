use diagnose::diagnose;

#[diagnose]
struct Order;

trait Store {
    #[diagnose]
    fn load(&self);
}

impl Store for Order {
    fn load(&self) {}
}

fn main() {
    Order.load();
}
