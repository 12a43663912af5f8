#include <string.h>

#include "histories.h"

static const char GBENCH[] =
    "{'context': {'date': '2024-03-01T13:00:00+01:00', 'host_name': 'rig'}, 'benchmarks': [\n"
    " {'name': 'copy/8', 'run_type': 'iteration', 'real_time': 12.5, 'cpu_time': 12, 'time_unit': 'us', "
    "'lost': NaN},\n"
    " {'name': 'NaN guard', 'run_type': 'iteration', 'real_time': 3, 'time_unit': 'ms', 'rate': -Infinity},\n"
    " {'name': 'copy/8', 'run_type': 'iteration', 'real_time': 13.5, 'cpu_time': 13, 'time_unit': 'us', "
    "'lost': 2},\n"
    " {'name': 'copy/8_mean', 'run_type': 'aggregate', 'real_time': 13, 'time_unit': 'us'},\n"
    " {'name': 'copy_BigO', 'run_type': 'aggregate', 'real_coefficient': 0.7, 'time_unit': 'ns'},\n"
    " {'name': 'gpu', 'run_type': 'iteration', 'error_occurred': true, 'error_message': 'no device', "
    "'real_time': 0, 'time_unit': 'ns'}]}";

static const char HYPERFINE[] =
    "{'results': [{'command': 'pack -1', 'stddev': null, 'times': [0.5, 0.25, 0.001], 'exit_codes': [0, 0, "
    "null], 'parameters': {'level': '1'}},\n"
    "             {'command': 'pack absent', 'times': [0.001], 'exit_codes': [2]}]}";

static void imports_google_benchmark(void **state)
{
    (void)state;
    scratch_write_json("g.json", GBENCH);
    expect_history(0, "added 3 samples, 1 failures", "import", "g.json", "--revision", "v1");
    assert_query("SELECT * FROM samples WHERE value = 12.5", "copy/8,v1,2024-03-01T12:00:00Z,rig,,12.5,us");
    assert_query("SELECT value, unit FROM samples WHERE benchmark = 'NaN guard'", "3,ms");
    assert_query("SELECT benchmark, reason FROM failures", "gpu,no device");
    assert_query("SELECT sample, value FROM metrics WHERE metric = 'lost'", "1,2");
    expect_history(0, "added 0 samples, 0 failures", "import", "g.json", "--revision", "v1");
    expect_history(0, "added 0 samples, 0 failures", "import", "g.json");
    expect_history(0, "added 3 samples", "import", "g.json", "--revision", "v2");
}

static void imports_hyperfine(void **state)
{
    (void)state;
    scratch_write_json("h.json", HYPERFINE);
    expect_history(0, "added 2 samples, 2 failures", "import", "h.json", "--machine", "runner");
    assert_query("SELECT revision, machine, sum(value), unit FROM samples", "h,runner,0.75,s");
    assert_query("SELECT reason FROM failures WHERE benchmark = 'pack absent'", "exit code 2");
    scratch_write_json("copy.json", HYPERFINE);
    expect_history(0, "added 0 samples, 0 failures", "import", "copy.json", "--machine", "runner");
}

static void a_grown_table_adds_its_new_rows_alone(void **state)
{
    (void)state;
#define FIRST_ROWS CSV_HEADER "a,r1,2024-01-01,,\na,r2,2024-01-02,5,ms\na,r2,2024-01-02,5,ms\n"
    import_text(FIRST_ROWS);
    import_text(FIRST_ROWS);
    assert_query("SELECT count(*) FROM samples", "2");
    for (int repeat = 0; repeat < 2; repeat++)
        import_text(FIRST_ROWS "a,r2,2024-01-02,5,ms\na,r2,2024-01-02,5,ms\na,r3,2024-01-03,7000,us\n");
    assert_query("SELECT count(*) FROM samples", "5");
    json_t *rows = history_json(0, "show", "a");
    assert_int_equal(json_array_size(rows), 3);
    assert_string_equal(weft_text_at(json_array_get(rows, 0), "status"), "missing");
    assert_near(weft_number_at(json_array_get(rows, 2), "median"), 7, 1e-9);
    assert_string_equal(weft_text_at(json_array_get(rows, 2), "unit"), "ms");
    json_decref(rows);
}

typedef struct {
    const char *name, *text;
    const char *message; /* NULL if it reads as the plain file does */
} file_case;

#define ROW "a b,r1,2024-03-01,1.5,ms\n"

static const file_case file_cases[] = {
    {"plain", CSV_HEADER ROW, NULL},
    {"BOM and CRLF",
     "\xef\xbb\xbf"
     "benchmark,revision,date,value,unit\r\na b,r1,2024-03-01,1.5,ms\r\n",
     NULL},
    {"no last line end", CSV_HEADER "a b,r1,2024-03-01,1.5,ms", NULL},
    {"semicolons and a decimal comma", "benchmark;revision;date;value;unit\na b;r1;01.03.2024;1,5;ms\n",
     NULL},
    {"tabs", "benchmark\trevision\tdate\tvalue\tunit\na b\tr1\t2024-03-01\t15e-1\tms\n", NULL},
    {"quotes and blanks", "\"benchmark\", revision ,date,value,unit\n \"a b\" , r1,2024-03-01, \"1.5\",ms \n",
     NULL},
    {"other columns, order and case",
     "Unit,Note,VALUE,Date,Revision,Benchmark\nms,\"x,\ny\",1.5,2024-03-01,r1,a b\n", NULL},
    {"a title and empty rows", "Nightly timings\n\n" CSV_HEADER ",,,,\n" ROW "\n# end\n", NULL},
    {"a word for a value", CSV_HEADER ROW "a,r2,2024-03-02,fast,ms\n", "f: line 3: value: expected a number"},
    {"NaN for a value", CSV_HEADER ROW "a,r2,2024-03-02,NaN,ms\n", "f: line 3: value"},
    {"a value too large", CSV_HEADER ROW "a,r2,2024-03-02,1e999,ms\n", "f: line 3: value"},
    {"lines after a quoted line end", CSV_HEADER "\"a\nb\",r1,2024-03-01,1,s\na,r2,soon,1,s\n",
     "f: line 4: date"},
    {"an ambiguous date", CSV_HEADER ROW "a,r2,01/02/2024,1,ms\n", "f: line 3: date"},
    {"an ambiguous comma", CSV_HEADER "a,r2,2024-03-02,\"1,234\",ms\n",
     "f: line 2: value: the comma may mark"},
    {"both decimal marks", CSV_HEADER ROW "a,r2,2024-03-02,\"1,5\",ms\n", "f: line 3: value: it has a comma"},
    {"a field too many", CSV_HEADER ROW "a,r2,2024-03-02,1,5,ms\n", "f: line 3: expected 5 fields, got 6"},
    {"a row cut short", CSV_HEADER ROW "a,r2,2024-03-02,1", "f: line 3: expected 5 fields, got 4"},
    {"no name", CSV_HEADER ROW ",r2,2024-03-02,1,ms\n", "f: line 3: benchmark: empty"},
    {"an open quote", CSV_HEADER ROW "\"a,r2,2024-03-02,1,ms\n", "f: line 3: a quote is never closed"},
    {"Latin-1", CSV_HEADER ROW "caf\xe9,r2,2024-03-02,1,ms\n", "f: line 3: not UTF-8"},
    {"a column missing", "benchmark,revision,value,unit\n", "f: line 1: the header has no column \"date\""},
    {"an empty file", "", "f: line 1: expected JSON, or the header"},
    {"JSON cut short", "{\"benchmarks\": [\n{\"name\": \"a\",\n", "f: line 3"},
    {"other JSON", "\n{\"timings\": []}", "f: line 2: expected Google Benchmark's"},
    {"a time that is NaN",
     "{\"benchmarks\": [{\"name\": \"a\", \"real_time\": 1, \"time_unit\": \"s\"},\n{\"name\": \"a\", "
     "\"time_unit\": \"s\",\n\"real_time\": NaN}]}",
     "f: line 3: benchmarks[1].real_time: expected a finite number"},
    {"no time", "{\"benchmarks\": [\n{\"name\": \"a\", \"time_unit\": \"s\"}]}",
     "f: line 2: benchmarks[0].real_time: missing"},
    {"a row that is no object", "{\"benchmarks\": [\n\n7]}", "f: line 3: benchmarks[0].name: missing"},
    {"only aggregates", "{\"benchmarks\": [{\"name\": \"a_mean\", \"run_type\": \"aggregate\"}]}",
     "only aggregates"},
    {"a negative time", "{\"results\": [{\"command\": \"a\", \"times\": [\n1,\n-1]}]}",
     "f: line 3: results[0].times[1]"},
};

static void reads_or_refuses(void **state)
{
    const file_case *row = *state;
    scratch_write("f", row->text);
    if (!row->message) {
        expect_history(0, "added 1 samples", "import", "f");
        assert_query("SELECT * FROM samples", "a b,r1,2024-03-01T00:00:00Z,,,1.5,ms");
        return;
    }
    scratch_write("good.csv", CSV_HEADER ROW);
    expect_history(2, row->message, "import", "good.csv", "f");
    assert_false(scratch_exists("h.db"));
}

static void names_stay_text(void **state)
{
    (void)state;
    static const char name[] = "=cmd|'); DROP TABLE results;-- <script>alert(\"&\")</script>\033[2J";
    import_text(CSV_HEADER "\"=cmd|'); DROP TABLE results;-- <script>alert(\"\"&\"\")</script>\033[2J\",<img "
                           "src=x>,2024-01-01,-1,<b>\n");
    json_t *rows = history_json(0, "show", name);
    assert_string_equal(weft_text_at(json_array_get(rows, 0), "benchmark"), name);
    json_decref(rows);
    expect_history(0, "</script>\\x1b[2J", "list");

    command page = run_weft("history", "report", "--out", "-", "--db", "h.db");
    assert_exit(&page, 0);
    assert_contains(page.out, "&#60;script&#62;alert(&#34;&#38;&#34;)");
    static const char *const forbidden[] = {"<script", "<img", "<b>", "http:", "https:"};
    for (size_t i = 0; i < WEFT_COUNT(forbidden); i++)
        assert_null(strstr(page.out, forbidden[i]));
    command_release(&page);

    expect_history(0,
                   "\n\"'=cmd|'); DROP TABLE results;-- <script>alert(\"\"&\"\")</script>\033[2J\",<img "
                   "src=x>,2024-01-01T00:00:00Z,-1,",
                   "export", "--format", "csv");
    expect_history(0, "", "export", "all.csv", "--format", "csv");
    expect_history(0, "added 0 samples", "import", "all.csv");
}

int main(void)
{
    struct CMUnitTest tests[4 + WEFT_COUNT(file_cases)] = {
        scratch_test(imports_google_benchmark), scratch_test(imports_hyperfine),
        scratch_test(a_grown_table_adds_its_new_rows_alone), scratch_test(names_stay_text)};
    for (size_t i = 0; i < WEFT_COUNT(file_cases); i++)
        tests[4 + i] = scratch_row(reads_or_refuses, &file_cases[i]);
    return cmocka_run_group_tests(tests, hide_outer_repository, NULL);
}
