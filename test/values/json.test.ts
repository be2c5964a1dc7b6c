import fc from 'fast-check';
import { suite } from 'uvu';
import * as assert from 'uvu/assert';
import { formatJson, parseJson } from '../../src/values/json.ts';

const test = suite('JSON');

test('keeps large integers, floats and the order of keys', () => {
  const text = '{"b": 1.0, "2": 12345678901234567890, "1": [1e+20, NaN, -Infinity], "__proto__": "\\u00e9"}';
  assert.is(formatJson(parseJson(text)), text);
});

test('agrees with JSON.parse and JSON.stringify', () => {
  const property = fc.property(fc.jsonValue({ stringUnit: 'binary' }), fc.option(fc.nat(3), { nil: undefined }), (data, indent) => {
    const text = JSON.stringify(data);
    return JSON.stringify(JSON.parse(formatJson(parseJson(text), { indent }))) === text;
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('says where the text is wrong', () => {
  assert.throws(() => parseJson('{\n  "a": }'), /Expecting value: line 2 column 8/);
  assert.throws(() => parseJson('"abc'), /Unterminated string/);
  assert.throws(() => parseJson('1 2'), /Extra data/);
  assert.throws(() => parseJson('['.repeat(100_000)), /levels deep/);
});

test.run();
