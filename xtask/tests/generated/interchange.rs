use diagnose::origin::{Origin, OriginMap, Writer};
use sourcemap::{SourceMap, SourceMapBuilder};

#[test]
fn the_sourcemap_crate_reads_our_maps() {
    let mut out = Writer::new();
    out.write("\n/* 🚚 */ ");
    let origin = Origin::new("my rules, é.txt", 4).at_column(3).with_source_line("🚚 fee");
    out.write_from(origin.in_function("fee"), "fee()");
    out.write(";");
    let map = SourceMap::from_slice(out.finish().map.to_json().as_bytes()).unwrap();

    // It counts from 0, in UTF-16 units.
    assert!(map.lookup_token(1, 8).is_none());
    let token = map.lookup_token(1, 9).unwrap();
    assert_eq!(token.to_tuple(), ("my rules, é.txt", 3, 3, Some("fee")));
    assert_eq!(token.get_source_view().unwrap().get_line(3), Some("🚚 fee"));
    assert!(!map.lookup_token(1, 14).unwrap().has_source());
}

#[test]
fn we_read_the_maps_of_the_sourcemap_crate() {
    let entry = |n: u32| (n / 7, n % 7 * 40, ["a", "b"][n as usize % 2], n * 7_919 % 5_003, n % 90);
    let mut builder = SourceMapBuilder::new(Some("out.rs"));
    for (line, column, file, to_line, to_column) in (0..2_000).map(entry) {
        builder.add(line, column, to_line, to_column, Some(file), Some(file), false);
    }
    let mut json = Vec::new();
    builder.into_sourcemap().to_writer(&mut json).unwrap();

    let map = OriginMap::from_json(json).unwrap();
    for (line, column, file, to_line, to_column) in (0..2_000).map(entry) {
        let expected = Origin::new(file, to_line + 1).at_column(to_column + 1).in_function(file);
        assert_eq!(map.lookup(line + 1, column + 40), Some(expected));
    }
}
