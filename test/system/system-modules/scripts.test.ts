import { compareWithAnsible } from '../../support/differential.ts';

compareWithAnsible('system/differential/scripts.yml');
