import { compareWithAnsible } from '../../support/differential.ts';

compareWithAnsible('network/http.yml');
