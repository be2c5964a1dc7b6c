export { DEFAULT_JOB_DIRECTORY, startedJob, writeJob } from '../host/jobs.ts';
export { joinWords, quote, splitWords } from '../host/words.ts';
