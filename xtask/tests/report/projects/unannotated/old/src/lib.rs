pub fn double(async: u32) -> u32 {
    async * 2
}

pub mod fine;
