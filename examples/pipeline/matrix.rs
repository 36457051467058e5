//! The values that the pipeline computes with.

#[derive(Clone, Debug)]
pub struct Matrix {
    pub shape: [usize; 2],
    pub values: Vec<f64>,
}

impl Matrix {
    pub fn from_rows<const COLUMNS: usize>(rows: &[[f64; COLUMNS]]) -> Self {
        Self { shape: [rows.len(), COLUMNS], values: rows.concat() }
    }

    pub fn column_means(&self) -> Self {
        let [rows, columns] = self.shape;
        let sum = |column| self.values.iter().skip(column).step_by(columns).sum::<f64>();
        Self { shape: [1, columns], values: (0..columns).map(|it| sum(it) / rows as f64).collect() }
    }

    pub fn sqrt(&self) -> Self {
        Self { shape: self.shape, values: self.values.iter().map(|it| it.sqrt()).collect() }
    }

    /// Combines element by element. A single row in `other` serves for every row.
    pub fn combine(&self, other: &Self, operator: fn(f64, f64) -> f64) -> Result<Self, String> {
        let pairs = self.values.iter().zip(other.values.iter().cycle());
        let values: Vec<_> = pairs.map(|(left, right)| operator(*left, *right)).collect();
        match values.iter().position(|value| !value.is_finite()) {
            Some(at) => Err(format!("column {} is not finite", at % self.shape[1])),
            None => Ok(Self { shape: self.shape, values }),
        }
    }
}
