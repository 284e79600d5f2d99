//! Reading tensors from a safetensors file.

use safetensors::{Dtype, SafeTensors};

use crate::error::{Error, Result};
use crate::files::WEIGHTS;

pub(crate) struct Weights<'f>(SafeTensors<'f>);

/// Rows of numbers, left as the file has them. A text needs few rows of the largest table.
pub(crate) struct Table<'f> {
    bytes: &'f [u8],
    dtype: Dtype,
    width: usize,
}

impl<'f> Weights<'f> {
    pub fn parse(file: &'f [u8]) -> Result<Self> {
        let tensors = SafeTensors::deserialize(file);
        tensors
            .map(Self)
            .map_err(|error| Error::unusable(WEIGHTS, format!("it is cut short or damaged ({error})")))
    }

    pub fn table(&self, name: &str, width: usize) -> Result<Table<'f>> {
        let tensor =
            self.0.tensor(name).map_err(|_| Error::unusable(WEIGHTS, format!("it has no {name}")))?;
        if ![Dtype::F32, Dtype::BF16].contains(&tensor.dtype()) {
            return Err(Error::unusable(WEIGHTS, format!("{name} is neither float32 nor bfloat16")));
        }
        if tensor.shape().last() != Some(&width) {
            return Err(wrong_size(name));
        }
        Ok(Table { bytes: tensor.data(), dtype: tensor.dtype(), width })
    }

    /// All of a table that must have this many rows.
    pub fn numbers(&self, name: &str, rows: usize, width: usize) -> Result<Vec<f32>> {
        let table = self.table(name, width)?;
        if table.row_count() != rows {
            return Err(wrong_size(name));
        }
        Ok(table.decode(table.bytes))
    }
}

fn wrong_size(name: &str) -> Error {
    Error::unusable(WEIGHTS, format!("the size of {name} does not fit config.json"))
}

impl Table<'_> {
    pub fn row_count(&self) -> usize {
        self.bytes.len() / self.row_size()
    }

    pub fn row(&self, number: usize) -> Option<Vec<f32>> {
        self.bytes.chunks_exact(self.row_size()).nth(number).map(|row| self.decode(row))
    }

    fn row_size(&self) -> usize {
        self.width * self.dtype.bitsize() / 8
    }

    fn decode(&self, bytes: &[u8]) -> Vec<f32> {
        // A bfloat16 is the upper half of a float32.
        let widen = |&[low, high]: &[u8; 2]| f32::from_le_bytes([0, 0, low, high]);
        match self.dtype {
            Dtype::BF16 => bytes.as_chunks().0.iter().map(widen).collect(),
            _ => bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
        }
    }
}
