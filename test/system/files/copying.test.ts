import { compareWithAnsible } from '../../support/differential.ts';

compareWithAnsible('files/copying.yml');
