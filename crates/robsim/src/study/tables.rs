//! The table of cases as CSV and as Parquet, a few thousand rows at a time.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use parquet::basic::{LogicalType, Repetition, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;
use robsim_analysis::study::{Column, Study};

use super::journal::Journal;
use crate::Result;
use crate::export::guarded;
use crate::files::Draft;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum CaseColumn {
    Whole(Vec<i64>),
    /// NaN where a case has none.
    Number(Vec<f64>),
    Flag(Vec<bool>),
    Text(Vec<String>),
}

impl CaseColumn {
    pub(super) fn new(column: Column) -> Self {
        match column {
            Column::Whole(own) => Self::Whole(own),
            Column::Number(own) => Self::Number(own),
            Column::Flag(own) => Self::Flag(own),
            Column::Text(own) => Self::Text(own),
        }
    }
}

type Columns = Vec<(String, Column)>;
/// Each with how many rows it has.
type Batches<'a> = &'a mut dyn Iterator<Item = io::Result<(usize, Columns)>>;

pub(super) fn draft(study: &Study, journal: &Journal, cases: usize, folder: &Path) -> Result<[Draft; 2]> {
    const ROWS: usize = 2048;
    let batch = |first: usize| {
        let records = (first..cases.min(first + ROWS))
            .map(|own| journal.read(own).map(|own| robsim_analysis::study::Record { traces: Vec::new(), ..own }));
        let records = records.collect::<std::result::Result<Vec<_>, _>>().map_err(|own| io::Error::other(own.cause))?;
        Ok((records.len(), study.columns(&records)))
    };
    let (batches, empty) = (|| (0..cases).step_by(ROWS).map(batch), study.columns(&[]));
    Ok([
        Draft::new(&folder.join("cases.csv"), |out| write_csv(&empty, &mut batches(), out))?,
        Draft::new(&folder.join("cases.parquet"), |out| write_parquet(&empty, &mut batches(), out))?,
    ])
}

fn write_csv(empty: &Columns, batches: Batches, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(empty.iter().map(|own| guarded(&own.0)))?;
    for batch in batches {
        let (rows, columns) = batch?;
        for row in 0..rows {
            writer.write_record(columns.iter().map(|own| match &own.1 {
                Column::Whole(all) => all[row].to_string(),
                Column::Number(all) if all[row].is_nan() => String::new(),
                Column::Number(all) => format!("{:?}", all[row]),
                Column::Flag(all) => all[row].to_string(),
                Column::Text(all) => guarded(&all[row]),
            }))?;
        }
    }
    writer.flush()
}

fn write_parquet(empty: &Columns, batches: Batches, out: &mut (dyn Write + Send)) -> io::Result<()> {
    let field = |(name, column): &(String, Column)| {
        let (physical, repetition, logical) = match column {
            Column::Whole(_) => (Physical::INT64, Repetition::REQUIRED, None),
            Column::Number(_) => (Physical::DOUBLE, Repetition::OPTIONAL, None),
            Column::Flag(_) => (Physical::BOOLEAN, Repetition::REQUIRED, None),
            Column::Text(_) => (Physical::BYTE_ARRAY, Repetition::REQUIRED, Some(LogicalType::String)),
        };
        Type::primitive_type_builder(name, physical)
            .with_repetition(repetition)
            .with_logical_type(logical)
            .build()
            .map(Arc::new)
    };
    let schema = Type::group_type_builder("cases")
        .with_fields(empty.iter().map(field).collect::<std::result::Result<_, _>>()?)
        .build()?;
    let mut writer = SerializedFileWriter::new(out, Arc::new(schema), Arc::new(WriterProperties::default()))?;
    for batch in batches {
        let mut group = writer.next_row_group()?;
        for (_, column) in batch?.1 {
            let Some(mut own) = group.next_column()? else { break };
            match column {
                Column::Whole(all) => own.typed::<Int64Type>().write_batch(&all, None, None),
                Column::Flag(all) => own.typed::<BoolType>().write_batch(&all, None, None),
                Column::Number(mut all) => {
                    let are_there: Vec<i16> = all.iter().map(|own| (!own.is_nan()).into()).collect();
                    all.retain(|own| !own.is_nan());
                    own.typed::<DoubleType>().write_batch(&all, Some(&are_there), None)
                }
                Column::Text(all) => {
                    let all: Vec<ByteArray> = all.into_iter().map(|own| own.into_bytes().into()).collect();
                    own.typed::<ByteArrayType>().write_batch(&all, None, None)
                }
            }?;
            own.close()?;
        }
        group.close()?;
    }
    Ok(writer.close().map(drop)?)
}
