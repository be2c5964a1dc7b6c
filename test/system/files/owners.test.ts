import { compareWithAnsible } from '../../support/differential.ts';

compareWithAnsible('files/owners.yml');
