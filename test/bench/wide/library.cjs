// Calls each function of the library as often as its argument says, in one process.
const { loadInventory, renderTemplate, runPlaybook } = require('../../../dist/index.cjs');

async function main(count) {
  let ok = 0;
  for (let run = 0; run < count; run++) {
    const { hosts } = await loadInventory('hosts');
    const version = await renderTemplate('1.{{ names | length }}', { names: Object.keys(hosts) });
    const plays = [{ hosts: 'all', gather_facts: false, tasks: [{ debug: { msg: '{{ version }} in {{ slot }}' } }] }];
    const result = await runPlaybook({ plays }, { inventory: 'hosts', extraVars: { version } });
    if (!result.ok) process.exitCode = 1;
    ok += result.hosts.node0.ok;
  }
  console.log(`node0 : ok=${ok}`);
}

void main(Number(process.argv[2]));
