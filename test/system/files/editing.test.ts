import { compareWithAnsible } from '../../support/differential.ts';

compareWithAnsible('files/editing.yml');
