import { compareWithAnsible } from '../../support/differential.ts';

compareWithAnsible('files/paths.yml');
