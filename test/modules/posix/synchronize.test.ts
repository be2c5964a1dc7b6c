import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { runPlaybook } from '../../support/playbook.ts';

// `echo` stands in for rsync, so nothing is reached.
const site = `- hosts: web
  gather_facts: false
  tasks:
    - {synchronize: {src: /from, dest: /to}, delegate_to: localhost, register: r}
    - debug: {var: r.cmd}
`;

test('delegated to the controller, it still copies to the host', () => {
  const hosts = 'web ansible_rsync_path=echo ansible_port=2222 ansible_user=deploy\nlocalhost ansible_connection=local\n';
  const { output } = runPlaybook({ 'site.yml': site, hosts });
  assert.match(output, / -o Port=2222 .* \/from deploy@web:\/to"/);
});

test.run();
