#[derive(Debug)]
pub struct Cart {
    pub items: Vec<u32>,
}

impl Cart { pub fn take(&mut self, index: usize) -> u32 { let _é = 0; self.items[index] } }
