"""Runs an action plugin in a process of its own, as Ansible does. All that it does on a host is done by tsible."""
import contextlib
import functools
import gc
import os
import signal
import socket
from types import SimpleNamespace

from ansible import errors
from ansible.playbook.play_context import PlayContext
from ansible.playbook.task import Task
from ansible.plugins import loader as loaders
from ansible.plugins.action import ActionBase
from tsible_plugins import files, plugin, templating
from tsible_wire import Line, ask

children = []


def with_lines(result):
    for stream in ('stdout', 'stderr'):
        if isinstance(result.get(stream), str):
            result.setdefault(stream + '_lines', result[stream].splitlines())
    return result


class Connection:
    become = socket_path = _socket_path = None
    has_pipelining, _remote_is_local, allow_executable, connected, _connected = True, False, True, True, True
    module_implementation_preferences = ('',)

    def __init__(self, transport, play_context):
        self.transport = self._load_name = self.ansible_name = transport
        self._play_context = play_context
        self._shell = plugin('shell', 'sh')
        self._shell.set_options()

    def get_option(self, name, hostvars=None):
        if name not in ('host', 'remote_addr', 'remote_user', 'port', 'private_key_file'):
            raise KeyError(name)
        return getattr(self._play_context, 'remote_addr' if name == 'host' else name)

    def exec_command(self, cmd, in_data=None, sudoable=True):
        return tuple(ask('exec', os.fsdecode(cmd), in_data, sudoable, None, None))

    def put_file(self, in_path, out_path):
        ask('put', os.path.abspath(os.fsdecode(in_path)), os.fsdecode(out_path))

    def fetch_file(self, in_path, out_path):
        ask('fetch', os.fsdecode(in_path), os.path.abspath(os.fsdecode(out_path)))

    def reset(self):
        ask('reset')

    close = reset


class ThroughTsible:
    """These replace the methods of every action plugin, Ansible's own too, since one may hand over to another."""

    def _execute_module(self, module_name=None, module_args=None, *args, **kwargs):
        return with_lines(ask('module', module_name or self._task.action, self._task.args if module_args is None else module_args))

    def _low_level_execute_command(self, cmd, sudoable=True, in_data=None, executable=None, encoding_errors=None, chdir=None):
        rc, stdout, stderr = ask('exec', os.fsdecode(cmd), in_data, sudoable, executable, chdir)
        return with_lines(dict(rc=rc, stdout=stdout.decode(errors='replace'), stderr=stderr.decode(errors='replace')))

    def _make_tmp_path(self, remote_user=None):
        self._connection._shell.tmpdir = ask('tmp') + '/'
        return self._connection._shell.tmpdir

    def _remove_tmp_path(self, tmp_path, force=False):
        self._connection._shell.tmpdir = None

    def _fixup_perms2(self, remote_paths, remote_user=None, execute=True):
        if execute:
            self._remote_chmod(remote_paths, 'u+x')
        return remote_paths


def act(name, facts, variables):
    for method, replacement in vars(ThroughTsible).items():
        if callable(replacement):
            setattr(ActionBase, method, replacement)
    variables, templar = templating(variables, facts['directory'])
    Task.get_search_path = lambda self: list(facts['search_path'])
    Task.get_name = lambda self, include_role_fqcn=True: facts['task']['name']
    task, context = Task(), PlayContext()
    for holder, attributes in ((task, facts['task']), (context, facts['context'])):
        for key, value in attributes.items():
            setattr(holder, key, value)
    task._role = facts['role_path'] and SimpleNamespace(_role_path=facts['role_path'], get_name=lambda *args: variables['role_name'])
    task._finalized = task._squashed = True
    connection = Connection(context.connection, context)
    action = plugin(
        'action', name, task=task, connection=connection, play_context=context, loader=files, templar=templar, shared_loader_obj=loaders)
    try:
        return action.run(task_vars=variables)
    except errors.AnsibleAction as error:
        return error.result_contribution if hasattr(error, 'result_contribution') else error.result
    finally:
        action.cleanup()
        files.cleanup_all_tmp_files()


@functools.lru_cache(maxsize=None)
def preload(name):
    """Does once what every copy would have to. A fault here is met again by the copy, which reports it."""
    with contextlib.suppress(Exception, SystemExit):
        Task(), Connection('', PlayContext()), templating({}, files.get_basedir())
        loaders.action_loader.get(name, class_only=True)
    gc.freeze()


def fork(address, name):
    preload(name)
    children[:] = [child for child in children if os.waitpid(child, os.WNOHANG)[0] == 0]
    line = socket.socket(socket.AF_UNIX)
    line.connect(address)
    child = os.fork()
    if child:
        line.close()
        children.append(child)
        return child
    try:
        os.close(3)
        os.close(4)
        Line(line.makefile('rb'), line.makefile('wb'), {'act': act}).serve()
    finally:
        os._exit(0)


def stop(child):
    if child in children:
        os.kill(child, signal.SIGKILL)
