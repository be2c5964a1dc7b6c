import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { scanPythonNames } from '../../src/plugins/find/python-names.ts';

const source = (body) => `class FilterModule(object):\n    def filters(self):\n        ${body}\n`;

test('a table that is spelled out gives exactly its names, however it is laid out', () => {
  const names = fc.uniqueArray(fc.stringMatching(/^[a-z_]{1,8}$/), { maxLength: 5 });
  const gaps = fc.constantFrom(' ', '\n    ', '\r\n\t', "  # 'other': f,\n");
  const property = fc.property(names, gaps, fc.constantFrom('"', "'"), (written, gap, quote) => {
    const scan = scanPythonNames(
      source(`return {${written.map((name) => `${gap}${quote}${name}${quote}: self.f`).join()}${gap}}`),
      'filter',
    );
    assert.equal([scan.certain, [...scan.names]], [true, written]);
  });
  fc.assert(property, { seed: 1 });
});

test('a table that is computed is not trusted', () => {
  for (const body of ["return {'a': f, **more}", 'return {name: f for name in NAMES}', "return {'a': f} | more", 'return self.table']) {
    assert.not(scanPythonNames(source(body), 'filter').certain, body);
  }
});

test.run();
