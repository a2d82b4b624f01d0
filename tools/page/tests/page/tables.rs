use mpp_page::Mode;
use serde_json::json;

use crate::read_html;

#[test]
fn rows_become_objects() {
    for (rows, wanted) in [
        (
            "<TR><TH>Port<TH>Out<TH>Back<TR><TD rowspan=2>Oban<TD colspan=2>none<TR><TD>9:00<TD>17:30",
            json!([{"Port": "Oban", "Out": "none", "Back": "none"}, {"Port": "Oban", "Out": "9:00", "Back": "17:30"}]),
        ),
        (
            "<tr><th>Fare<th>Fare<th><tr><td>4<td>7<td>x",
            json!([{"Fare": "4", "Fare_2": "7", "column_3": "x"}]),
        ),
        ("<tr><th>A<th>A<th>A_2<tr><td>1<td>2<td>3", json!([{"A": "1", "A_3": "2", "A_2": "3"}])),
        (
            "<tr><td>a<td>b<tr><td>c",
            json!([{"column_1": "a", "column_2": "b"}, {"column_1": "c", "column_2": ""}]),
        ),
        (
            "<tr><th rowspan=2>Port<th colspan=2>Fare<tr><th>Adult<th>Child<tr><th>Oban<td>4<td>2",
            json!([{"Port": "Oban", "Fare Adult": "4", "Fare Child": "2"}]),
        ),
        (
            "<tr><td><td><b>Mon</b><tr><td>Oban<td><img alt=Yes>",
            json!([{"column_1": "Oban", "Mon": "Yes"}]),
        ),
        (
            "<thead><tr><td rowspan=9>A<tbody><tr><td rowspan=0>1<tr><tbody><tr><td>2",
            json!([{"A": "1"}, {"A": "1"}, {"A": "2"}]),
        ),
        ("<tr><th>A<tr hidden><td>1<tr><td> <tr><td>2<p>3<i hidden>4</i>", json!([{"A": "2 3"}])),
        (
            "<tr><th>A<th>B<tr><td colspan=1000000000 rowspan=99999999999>x",
            json!([{"A": "x", "B": "x"}]),
        ),
        ("<tr><td><table><tr><th>A<tr><td>1</table>", json!([{"A": "1"}])),
    ] {
        assert_eq!(
            read_html(&format!("<table>{rows}</table>"), Mode::Tables).unwrap(),
            json!([wanted]),
            "{rows}"
        );
    }
}

#[test]
fn spans_that_multiply_the_page_are_refused() {
    let wide = "<td colspan=1000 rowspan=60000>x".repeat(100) + &"<tr>".repeat(1000);
    let long = format!("<td colspan=1000>{}<tr>{}", "x".repeat(100_000), "<td>y".repeat(1000));
    for rows in [wide, long] {
        assert_eq!(
            read_html(&format!("<table><tr>{rows}"), Mode::Tables).unwrap_err().code,
            "page_too_large"
        );
    }
}
