/**
 * Cases that run over SSH, under sudo. They have the keys of the controller's cases, and `setup`: shell text that runs first on the
 * host, in the empty folder that tasks know as `work`. It has `$size`.
 */
import { randomBytes } from 'node:crypto';
import { filesOf, lines, page } from '../inputs.ts';

export const PACKAGES = ['curl', 'debconf-utils', 'git', 'python3-pip', 'unzip'];

export const PREPARATION = `apt-get install -qq --no-install-recommends ${PACKAGES.join(' ')} >/dev/null 2>&1
rm /usr/lib/python3*/EXTERNALLY-MANAGED
systemd-run -q python3 -m http.server --bind 127.0.0.1 --directory /srv 8000
systemd-run -q git daemon --listen=127.0.0.1 --export-all --base-path=/srv`;

const PYTHON_MODULE = `from ansible.module_utils.basic import AnsibleModule
module = AnsibleModule({'value': {'type': 'raw'}})
module.exit_json(value=module.params['value'])
`;

const BLOB = 'head -c ${size}M /dev/urandom >blob';
const TEXT = `seq $size | sed 's/.*/option_& = the value of option &/' >text`;
const SECTIONS = `seq $size | awk '$1 % 20 == 1 { print "[part" $1 "]" } { print "option_" $1 " = " $1 }' >text`;
const TREE = `for part in 0 1 2 3 4 5 6 7 8 9; do mkdir -p tree/$part; seq $((size * 5)) | split -a 5 -l 50 - tree/$part/page; done`;
const PUBLIC_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI{{ '%043d' | format(item) }}";

const pages = (count) => filesOf(count, page);
const each = (task) => `{${task}, loop: "{{ numbers }}"}`;
/** The first time changes the host, and the second finds nothing to do. */
const twice = (...tasks) => [...tasks, ...tasks];
const looped = (task, more) => ({ size: 5, unit: 'items', tasks: twice(each(task)), peerSizes: 1, ...more });
const onText = (task, setup = TEXT) => ({ size: 10_000, unit: 'lines', setup, tasks: twice(task) });
const onTree = (tasks, more = '') => ({ size: 500, unit: 'files', setup: `${TREE}\n${more}`, tasks });
const onBlob = (tasks, size = 10) => ({ size, unit: 'MB', setup: BLOB, tasks });

const COPY_TREE = 'copy: {src: pages, dest: "{{ work }}"}';
const LINE = 'lineinfile: {path: "{{ work }}/text", regexp: "^option_{{ item }} ", line: "option_{{ item }} = new"}';
const SHORT_TEXT = `size=500; ${TEXT}`;

const FILES = {
  'copy-file': {
    size: 10,
    unit: 'MB',
    files: (size) => ({ blob: randomBytes(size << 20) }),
    tasks: twice('copy: {src: blob, dest: "{{ work }}/blob"}'),
  },
  'copy-tree': { size: 5, unit: 'files', files: pages, tasks: twice(COPY_TREE), peerSizes: 1 },
  'copy-big-tree': { size: 300, unit: 'files', files: pages, tasks: twice(COPY_TREE), peerSizes: 0 },
  'copy-images': {
    size: 20,
    unit: 'files',
    files: (count) => filesOf(count, (index) => [`pages/${index}.jpg`, randomBytes(50_000)]),
    tasks: twice(COPY_TREE),
    peerSizes: 0,
  },
  'copy-loop': looped('copy: {content: "{{ item }}", dest: "{{ work }}/{{ item }}", mode: "0640"}'),
  'copy-remote': onTree(twice('copy: {src: "{{ work }}/tree/", dest: "{{ work }}/other", remote_src: true}')),
  fetch: onBlob(twice('fetch: {src: "{{ work }}/blob", dest: fetched}'), 2),
  'fetch-loop': looped('fetch: {src: "{{ work }}/{{ item }}", dest: fetched}', { setup: 'for i in $(seq 0 $size); do echo $i >$i; done' }),
  slurp: onBlob(['{slurp: {src: "{{ work }}/blob"}, register: blob}'], 2),
  template: {
    size: 2000,
    unit: 'lines',
    files: () => ({
      'page.j2': '{% for n in numbers %}\nserver {{ inventory_hostname | upper }}-{{ n }}:{{ 8000 + n % 100 }};\n{% endfor %}\n',
    }),
    tasks: twice('template: {src: page.j2, dest: "{{ work }}/page"}'),
  },
  find: onTree(['find: {paths: "{{ work }}", recurse: true}']),
  'find-few': onTree(['find: {paths: "{{ work }}", recurse: true, patterns: "*aa", get_checksum: true}']),
  'find-contains': onTree(['find: {paths: "{{ work }}", recurse: true, contains: "^77$"}']),
  stat: looped('stat: {path: "{{ work }}/{{ item }}"}', { setup: 'seq 0 $size | xargs touch' }),
  'file-loop': looped('file: {path: "{{ work }}/{{ item }}", state: directory, owner: deploy, mode: "0750"}'),
  'file-recurse': onTree(twice('file: {path: "{{ work }}/tree", recurse: true, owner: deploy, mode: "u=rwX,g=rX,o="}')),
  lineinfile: onText('lineinfile: {path: "{{ work }}/text", regexp: "^option_77 ", line: "option_77 = new"}'),
  'lineinfile-loop': looped(LINE, { setup: SHORT_TEXT }),
  replace: onText(`replace: {path: "{{ work }}/text", regexp: 'the value of option (\\d+)$', replace: '\\1'}`),
  blockinfile: onText('blockinfile: {path: "{{ work }}/text", block: "one\\ntwo", insertafter: "^option_77 "}'),
  'blockinfile-loop': looped('blockinfile: {path: "{{ work }}/text", block: "a\\nb", marker: "# {mark} {{ item }}"}', {
    setup: SHORT_TEXT,
  }),
  ini_file: onText('community.general.ini_file: {path: "{{ work }}/text", section: part61, option: option_77, value: new}', SECTIONS),
  'ini_file-loop': looped(
    'community.general.ini_file: {path: "{{ work }}/text", section: "s{{ item % 5 }}", option: "o{{ item }}", value: x}',
  ),
  'unarchive-tar': onTree(
    twice('unarchive: {src: "{{ work }}/a.tgz", dest: "{{ work }}", remote_src: true, owner: deploy}'),
    'tar czf a.tgz tree; rm -r tree',
  ),
  'unarchive-zip': onTree(
    twice('unarchive: {src: "{{ work }}/a.zip", dest: "{{ work }}", remote_src: true}'),
    'python3 -m zipfile -c a.zip tree; rm -r tree',
  ),
  archive: onTree(['community.general.archive: {path: "{{ work }}/tree", dest: "{{ work }}/a.tgz"}']),
  assemble: {
    size: 100,
    unit: 'files',
    setup: 'mkdir parts; seq $((size * 20)) | split -a 5 -l 20 - parts/',
    tasks: twice('assemble: {src: "{{ work }}/parts", dest: "{{ work }}/whole"}'),
  },
  known_hosts: looped(`known_hosts: {path: "{{ work }}/known", name: "h{{ item }}", key: "h{{ item }} ${PUBLIC_KEY}"}`),
  authorized_key: looped(`ansible.posix.authorized_key: {user: deploy, path: "{{ work }}/keys", manage_dir: false, key: "${PUBLIC_KEY}"}`),
  yedit: {
    size: 200,
    unit: 'keys',
    setup: `seq $size | sed 's/.*/key&: {port: &, names: [a, b]}/' >data.yml`,
    tasks: twice(
      `yedit: {src: "{{ work }}/data.yml", edits: [${lines(20, (index) => `{key: key${index}.port, value: 1},`).replaceAll('\n', ' ')}]}`,
    ),
    peerSizes: 0,
  },
  check: looped(LINE, { setup: SHORT_TEXT, args: ['--check', '--diff'] }),
  'check-tree': { size: 10, unit: 'files', files: pages, tasks: [COPY_TREE], args: ['--check', '--diff'], peerSizes: 1 },
  diff: { ...onText('replace: {path: "{{ work }}/text", regexp: "0 = the", replace: "0 = a"}'), size: 1000, args: ['--diff'] },
};

const SYSTEM = {
  command: { size: 100_000, unit: 'lines', tasks: ['{command: "seq {{ size }}", register: said}'] },
  'command-loop': looped('command: "echo {{ item }}"'),
  user: looped('user: {name: "user{{ size }}x{{ item }}", groups: users, shell: /bin/sh}'),
  group: looped('group: {name: "group{{ size }}x{{ item }}"}'),
  cron: looped('cron: {name: "job {{ size }} {{ item }}", special_time: yearly, job: "true"}'),
  getent: {
    size: 1000,
    unit: 'entries',
    setup: `seq $size | sed 's|.*|service& &/tcp|' >/etc/services`,
    tasks: ['getent: {database: services}'],
  },
  sysctl: looped('ansible.posix.sysctl: {name: "net.wide.key{{ item }}", value: "1", sysctl_file: "{{ work }}/conf", reload: false}'),
  mount: looped('ansible.posix.mount: {path: "/mnt/{{ size }}/{{ item }}", src: tmpfs, fstype: tmpfs, state: mounted}'),
  alternatives: looped(
    'community.general.alternatives: {name: "a{{ size }}x{{ item }}", link: "/opt/{{ size }}x{{ item }}", path: /bin/sh}',
  ),
  service_facts: {
    size: 20,
    unit: 'more units',
    setup: `for i in $(seq $size); do printf '[Service]\\nExecStart=/bin/true\\n' >/etc/systemd/system/wide$i.service; done`,
    tasks: ['service_facts: {}'],
  },
  package_facts: { size: 1, unit: 'call', tasks: [each('package_facts: {}')], peerSizes: 1 },
  apt_repository: looped('apt_repository: {repo: "deb file:/srv/{{ size }}/{{ item }} ./", filename: wide, update_cache: false}'),
  debconf: looped('debconf: {name: wide, question: "wide/q{{ size }}x{{ item }}", vtype: string, value: answer}', {
    size: 1,
    unit: 'item',
  }),
  apt: {
    size: 15,
    unit: 'names',
    setup: `dpkg-query --show --showformat='\${Package}\\n' | head -n $size >names`,
    tasks: ['{command: "cat {{ work }}/names", register: names}', 'apt: {name: "{{ names.stdout_lines }}"}'],
  },
  pip: {
    size: 10,
    unit: 'names',
    setup: `cd /usr/local/lib/python3*/dist-packages; for i in $(seq 0 $size); do mkdir -p wide$i-1.0.dist-info
      printf 'Metadata-Version: 2.1\\nName: wide%s\\nVersion: 1.0\\n' $i >wide$i-1.0.dist-info/METADATA; done`,
    tasks: [`pip: {name: "{{ numbers | map('regex_replace', '^', 'wide') | list }}"}`],
  },
};

const SERVER = 'http://127.0.0.1:8000/wide';

const NETWORK = {
  'uri-loop': looped(`uri: {url: "${SERVER}/?{{ item }}", return_content: true}`),
  'uri-json': {
    size: 5000,
    unit: 'records',
    setup: `{ echo [; seq $size | sed 's/.*/{"id": &, "name": "record &", "tags": ["a", "b"]},/'; echo {}]; } >data.json`,
    tasks: [`{uri: {url: "${SERVER}/data.json"}, register: reply}`],
  },
  get_url: onBlob(twice(`get_url: {url: "${SERVER}/blob", dest: "{{ work }}/got"}`)),
  git: {
    ...onTree(
      twice('git: {repo: "git://127.0.0.1/wide/tree", dest: "{{ work }}/clone"}'),
      'cd tree; git init -q -b main; git add .; git -c user.name=wide -c user.email=wide@example.com commit -qm Start',
    ),
    size: 300,
  },
  'python-module': looped('echo_value: {value: "{{ item }}"}', { files: () => ({ 'library/echo_value.py': PYTHON_MODULE }) }),
};

export const HOST_CASES = { ...FILES, ...SYSTEM, ...NETWORK };
