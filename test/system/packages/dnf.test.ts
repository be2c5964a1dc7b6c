import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { compareWithAnsible } from '../../support/differential.ts';
import { folderWith, ROOT } from '../../support/playbook.ts';

const built = folderWith();
execFileSync(join(ROOT, 'fixtures/packages/build-rpms.sh'), { cwd: built, stdio: 'pipe' });
compareWithAnsible('packages/dnf.yml', { vars: { rpms: join(built, 'rpms') } });
