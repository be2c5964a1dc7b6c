import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, runTasks } from '../../support/playbook.ts';

const MARKUP = '</script><img src=x onerror=document.write(1)><!--';
const TASKS = `
- { name: "Greet ${MARKUP}", debug: { msg: hello } }
- { name: Mark, debug: { msg: hello }, changed_when: "inventory_hostname.endswith('7')" }
- { name: Check, fail: { msg: "${MARKUP}" }, when: "inventory_hostname in ['web998', 'web999']" }
`;

// Works the page from a frame around it, and leaves what it has seen in its own title.
const DRIVER = `<iframe src="run.html"></iframe><script>onload = () => {
  const page = frames[0].document;
  const texts = (selector) => Array.from(page.querySelectorAll(selector), (node) => node.textContent);
  const set = (id, value) => Object.assign(page.getElementById(id), { value }).dispatchEvent(new Event('input', { bubbles: true }));
  const seen = { columns: texts('#matrix thead th'), rows: texts('#matrix tbody th'), failures: texts('#failures summary') };
  page.querySelector('#matrix button.failed').click();
  seen.dialog = texts('dialog pre');
  seen.images = page.images.length;
  seen.elements = page.querySelectorAll('*').length;
  set('hosts', 'web99');
  set('state', 'changed');
  seen.filtered = [...texts('#matrix th'), ...texts('#timeline th'), ...texts('#failures')];
  document.title = encodeURIComponent(JSON.stringify(seen));
}</script>`;

test('in Chromium, the report of 1,000 hosts is small, filters, and shows markup as text', () => {
  const files = { hosts: 'web[000:999]\n', 'driver.html': DRIVER };
  const { folder } = runTasks(TASKS, { files, args: ['--report', 'run.html'] });
  const dom = execFileSync(
    'chromium',
    [
      '--headless',
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--host-resolver-rules=MAP * ~NOTFOUND',
      `--user-data-dir=${folderWith()}`,
      '--allow-file-access-from-files',
      ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
      '--dump-dom',
      `file://${join(folder, 'driver.html')}`,
    ],
    { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'], timeout: 180_000 },
  );
  const seen = JSON.parse(decodeURIComponent(/<title>(.*)<\/title>/.exec(dom)[1]));
  assert.equal(seen.columns.slice(0, 3), ['web998', 'web999', 'web007']);
  assert.equal(seen.rows, [`Greet ${MARKUP}`, 'Mark', 'Check']);
  assert.equal(seen.failures, [`2 hosts failedCheck ${MARKUP}`]);
  assert.match(seen.dialog[0], MARKUP);
  assert.is(seen.images, 0);
  assert.ok(seen.elements < 1000);
  assert.equal(seen.filtered, ['web997', 'Mark', 'Mark', 'None.']);
});

test.run();
