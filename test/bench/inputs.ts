/** Text for the files that the benchmarks make. */
export const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');
export const filesOf = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));
export const play = (tasks) => `- hosts: all\n  gather_facts: false\n  tasks:\n${tasks}`;
export const page = (index) => [`pages/part${index % 10}/${index}.html`, `<p>Page ${index}</p>\n`.repeat(1 + (index % 100))];
export const address = (index) => `10.${index >> 16}.${(index >> 8) & 255}.${index & 255}`;
