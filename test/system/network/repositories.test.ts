import { compareWithAnsible } from '../../support/differential.ts';

compareWithAnsible('network/repositories.yml');
