import { compareWithAnsible } from '../../support/differential.ts';

compareWithAnsible('packages/pip.yml');
