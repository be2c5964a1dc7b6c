import { compareWithAnsible } from '../../support/differential.ts';

compareWithAnsible('packages/apt.yml');
