import { compareWithAnsible } from '../../support/differential.ts';

compareWithAnsible('files/unpacking.yml');
