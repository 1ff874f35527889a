// What a test_cases.js and the placeholders of a .sqlx file may use. `settings` is defined before this runs.
var dataform = {
  projectConfig: {
    defaultDatabase: settings.project,
    defaultSchema: settings.dataset,
    defaultLocation: "US",
    vars: { gcsBucket: settings.bucket, testDataGcsBucket: settings.bucket },
  },
};

var bqproof = { calls: [] };

var unit_test_utils = (() => {
  // A comment at the end of a value must not swallow what follows it.
  const sql = (value) => {
    if (value === undefined) throw new Error("a case lacks an input or its expected_output");
    return /(--|#).*$/.test(value) ? `${value}\n` : `${value}`;
  };
  const record = (name, examples) => {
    const frame = new Error().stack.match(/<cases>:(\d+)/);
    const call = { name: `${name}`, line: frame ? Number(frame[1]) : 0 };
    try {
      call.examples = examples();
      if (call.examples.length === 0) call.problem = "the call has no cases";
    } catch (error) {
      call.problem = `${error}`;
    }
    bqproof.calls.push(call);
  };
  return {
    generate_udf_test: (name, cases) =>
      record(name, () => cases.map((each) => ({ inputs: each.inputs.map(sql), expected: sql(each.expected_output) }))),
    generate_udaf_test: (name, each) =>
      record(name, () => [{ inputs: each.input_columns.map(sql), rows: sql(each.input_rows), expected: sql(each.expected_output) }]),
  };
})();

bqproof.placeholder = (file, expression) => {
  const ref = (...parts) => "`" + [settings.project, settings.dataset].slice(0, 3 - parts.length).concat(parts).join(".") + "`";
  try {
    const evaluate = new Function("self", "name", "ref", "resolve", `return \`\${${expression}}\``);
    return { text: evaluate(() => ref(file), () => file, ref, ref) };
  } catch (error) {
    return { problem: `${error}` };
  }
};
