"""Runs modules on a host, each in a fork of this process. Requests and replies are lines of JSON. Python 2.7 has to read this too."""
import sys

sys.path[:] = [folder for folder in sys.path if folder]

import atexit, base64, gc, importlib, io, json, os, platform, random, runpy, select, shutil, signal, site, tempfile, time, traceback, zlib

# What a new login or a new Python would see differently.
WATCHED = ['/etc/environment', '/etc/default/locale', '/etc/locale.conf', '/etc/security/limits.conf', '/etc/security/limits.d',
           '/etc/sudoers', '/etc/sudoers.d', '/etc/nsswitch.conf', '/etc/resolv.conf', '/etc/localtime', '/etc/ld.so.cache', sys.executable]
WATCHED += sys.path + getattr(site, 'getsitepackages', list)() + [getattr(site, 'USER_SITE', None) or '']
WATCHED += ['/etc/passwd', '/etc/group'] if os.getuid() else []
ENDING_SIGNALS = (signal.SIGHUP, signal.SIGTERM, signal.SIGINT)

library = tempfile.mkdtemp(prefix='tsible-python-')
calls = {}
pipes = {}


def stamp(path):
    try:
        found = os.stat(path)
        return found.st_ino, found.st_mtime
    except OSError:
        return None


def send(**reply):
    data = ('\n\x1e' + json.dumps(reply) + '\n').encode()
    while data:
        data = data[os.write(1, data):]


def install(request):
    for name, packed in request['files'].items():
        path = os.path.join(library, name)
        if not os.path.isdir(os.path.dirname(path)):
            os.makedirs(os.path.dirname(path))
        with open(path, 'wb') as file:
            file.write(zlib.decompress(base64.b64decode(packed)))
        stamps[path] = stamp(path)
    getattr(importlib, 'invalidate_caches', list)()
    for name in request['preload']:
        try:
            importlib.import_module(name)
        except (Exception, SystemExit):
            pass  # The module meets the same fault if it needs that library, and reports it.
    getattr(gc, 'freeze', list)()


def start(request):
    """Returns True in the fork."""
    ends = [os.pipe(), os.pipe()]
    pid = os.fork()
    if pid == 0:
        os.setpgid(0, 0)
        for descriptor, source in enumerate([os.open(os.devnull, os.O_RDONLY), ends[0][1], ends[1][1]]):
            os.dup2(source, descriptor)
            os.close(source)
        for descriptor in list(pipes) + [ends[0][0], ends[1][0]]:
            os.close(descriptor)
        return True
    call = calls[request['id']] = dict(pid=pid, ends=[reader for reader, _ in ends], output=([], []))
    for (reader, writer), chunks in zip(ends, call['output']):
        os.close(writer)
        pipes[reader] = chunks
    return False


def kill(call):
    for way in (os.killpg, os.kill):
        try:
            way(call['pid'], signal.SIGKILL)
        except OSError:
            pass


def write_job(job, result):
    with os.fdopen(os.open(job['file'] + '.tmp', os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), 'w') as file:
        json.dump(result, file)
    os.rename(job['file'] + '.tmp', job['file'])


def job_result(job, rc, stdout, stderr):
    def flatten(entry):
        return entry['event'].get('msg') if '__ansible_type' in entry and isinstance(entry.get('event'), dict) else entry

    text, errors = stdout.decode('utf-8', 'replace'), stderr.decode('utf-8', 'replace')
    try:
        rest = text[('\n' + text).index('\n{'):]
        result, end = json.JSONDecoder(object_hook=flatten).raw_decode(rest)
    except ValueError:
        message = 'Timeout exceeded' if time.time() >= job['deadline'] else 'The module printed no result.'
        return dict(failed=True, msg=message, data=text, stderr=errors, rc=rc)
    if rest[end:].strip():
        junk = 'Module invocation had junk after the JSON data: ' + rest[end:].strip()
        result['warnings'] = list(result.get('warnings') or []) + [junk]
    if errors:
        result.setdefault('stderr', errors)
    if result.get('exception'):
        result.setdefault('msg', result['exception'])
    for key in [key for key in result if key.startswith('_ansible_')]:
        del result[key]
    return result


def detach(request):
    """A job has a server to itself, which outlives the connection."""
    reader, writer = os.pipe()
    if os.fork():
        os.read(reader, 1)
        send(id=request['id'], rc=0, stdout='', stderr='')
        os._exit(0)
    os.setsid()
    os.write(writer, b'.')
    os.close(reader)
    os.close(writer)
    for descriptor in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    return dict(request['job'], deadline=time.time() + request['job']['timeout'])


def reap(job):
    """Reports the calls that have ended. Says whether one has closed its output but has yet to end."""
    lingering = False
    for number, call in list(calls.items()):
        if any(pipes.get(end) is chunks for end, chunks in zip(call['ends'], call['output'])):
            continue
        pid, status = os.waitpid(call['pid'], os.WNOHANG)
        lingering = lingering or not pid
        if pid:
            del calls[number]
            rc = os.WEXITSTATUS(status) if os.WIFEXITED(status) else -os.WTERMSIG(status)
            stdout, stderr = [b''.join(chunks) for chunks in call['output']]
            if job:
                write_job(job, job_result(job, rc, stdout, stderr))
            else:
                send(id=number, rc=rc, stdout=base64.b64encode(stdout).decode(), stderr=base64.b64encode(stderr).decode())
    return lingering


def serve():
    """Returns a request in the fork that is to run it, and nothing once there is no more to do."""
    unread, job = [], None
    while True:
        pause = 0.001 if reap(job) else 0.1 if job else None
        if job and not calls:
            return None
        for call in calls.values() if job and time.time() >= job['deadline'] else []:
            kill(call)
        for descriptor in select.select(list(pipes) + ([] if job else [0]), [], [], pause)[0]:
            chunk = os.read(descriptor, 1 << 16)
            if descriptor != 0:
                pipes[descriptor].append(chunk)
                if not chunk:
                    del pipes[descriptor]
                    os.close(descriptor)
                continue
            if not chunk:
                return None
            unread.append(chunk)
            if b'\n' not in chunk:
                continue
            lines = b''.join(unread).split(b'\n')
            unread = [lines.pop()]
            for request in [json.loads(line.decode()) for line in lines]:
                if request.get('kill'):
                    if request['id'] in calls:
                        kill(calls[request['id']])
                elif any(stamp(path) != known for path, known in stamps.items()):
                    send(id=request['id'], stale=True)
                else:
                    if request['files']:
                        install(request)
                    job = detach(request) if request.get('job') else None
                    if start(request):
                        return request


def run(request):
    name, arguments = str(request['name']), request['arguments'].encode()
    if request.get('profile'):
        from ansible.module_utils._internal._ansiballz import _loader
        _loader.run_module(json_params=arguments, profile=request['profile'], module_fqn=name, modlib_path=library, extensions={})
    else:
        from ansible.module_utils import basic
        basic._ANSIBLE_ARGS = arguments
        runpy.run_module(name, dict(_module_fqn=name, _modlib_path=library), '__main__', True)
        sys.exit('The module ended without a result.')


def run_and_leave(request):
    """Does what matters of Python's own way out, which would take longer than most modules."""
    status = 0
    try:
        run(request)
    except SystemExit as leaving:
        status = leaving.code or 0
        if not isinstance(status, int):
            sys.stderr.write('%s\n' % status)
            status = 1
        # The traceback still holds the module's open files.
        flush()
    except BaseException:
        traceback.print_exc()
        status = 1
    if 'threading' in sys.modules:
        sys.modules['threading']._shutdown()
    atexit._run_exitfuncs()
    flush()
    gc.collect()
    os._exit(status & 255)


def forget():
    """What the standard library has worked out once, and a new Python would work out again."""
    tempfile.tempdir = platform._uname_cache = None
    random.seed()


def flush():
    files = [one for one in gc.get_objects() if issubclass(type(one), (io.TextIOWrapper, io.BufferedIOBase))]
    for stream in files + [sys.stdout, sys.stderr]:
        try:
            stream.flush()
        except Exception:
            pass


def clear_up():
    """A signal does this itself, since it may come just as the end of input has begun to."""
    for number in ENDING_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    for running in calls.values():
        kill(running)
    shutil.rmtree(library, ignore_errors=True)


stamps = dict((path, stamp(path)) for path in WATCHED)
sys.path.insert(0, library)
handlers = [(number, signal.signal(number, lambda *_: clear_up() or sys.exit(1))) for number in ENDING_SIGNALS]
accepted = None
try:
    accepted = serve()
finally:
    if not accepted:
        clear_up()
if accepted:
    for number, handler in handlers:
        signal.signal(number, handler)
    forget()
    (run_and_leave if hasattr(gc, 'freeze') else run)(accepted)
