"""Calls filter, test, lookup, inventory and vars plugins for tsible."""
import functools
import importlib
import importlib.util
import io
import os
import re
import sys
from collections import ChainMap

import jinja2
from ansible.inventory.data import InventoryData
from ansible.inventory.group import Group
from ansible.inventory.host import Host
from ansible.parsing import vault
from ansible.parsing.dataloader import DataLoader
from ansible.plugins import loader as loaders
from ansible.template import Templar
from ansible.utils.collection_loader import AnsibleCollectionConfig
from ansible.utils.display import Display
from tsible_wire import Remote, ask

files = DataLoader()


class Printed(io.TextIOBase):
    """What a plugin prints goes through tsible, which masks secrets in it."""
    pending = ''

    def write(self, text):
        lines, newline, self.pending = (self.pending + text).rpartition('\n')
        if newline:
            ask('say', lines)
        return len(text)


def admit_remote_variables():
    """From 2.19 on, Ansible's templates take only the mappings that they know, and evaluate a value as it leaves one."""
    from ansible._internal._templating import _jinja_bits as bits, _lazy_containers as lazy

    class Evaluated(ChainMap):
        def __getitem__(self, key):
            return next(flatten({key: self.maps[0][key]}))[key]

    def admit(mapping):
        return [Evaluated(mapping)] if type(mapping) is Remote else [mapping] if type(mapping) is Evaluated else flatten(mapping)

    flatten, bits._flatten_and_lazify_vars = bits._flatten_and_lazify_vars, admit
    lazy.register_known_types(Remote)


def start(secrets, verbosity):
    sys.stdout = sys.stderr = Printed()
    Display.display = lambda self, msg, *args, log_only=False, **kwargs: log_only or ask('say', str(msg))
    Display.warning = lambda self, msg, *args, **kwargs: ask('warn', str(msg))
    Display.deprecated = lambda self, msg, *args, **kwargs: ask('deprecated', str(msg))
    Display().verbosity = verbosity
    getattr(loaders, 'init_plugin_loader', lambda: None)()
    secrets = [(name, vault.VaultSecret(password)) for name, password in secrets]
    files.set_vault_secrets(secrets)
    if hasattr(vault, 'VaultSecretsContext'):
        vault.VaultSecretsContext.initialize(vault.VaultSecretsContext(secrets))
        admit_remote_variables()


def paths(directories, playbook_directories):
    AnsibleCollectionConfig.playbook_paths = playbook_directories
    for directory in directories:
        loaders.add_all_plugin_dirs(directory)


def plugin(kind, name, **kwargs):
    found = getattr(loaders, kind + '_loader').get(name, **kwargs)
    if found is None:
        raise LookupError("ansible-core could not load the %s plugin '%s'." % (kind, name))
    return found


@functools.lru_cache(maxsize=None)
def table(kind, path):
    packaged = re.search(r'.*/(ansible_collections/\w+/\w+/plugins/.*)\.py$', path)
    if packaged:
        module = importlib.import_module(packaged.group(1).replace('/', '.'))
    else:
        name = 'ansible.plugins.%s.%s_%d' % (kind, os.path.basename(path)[:-3], len(sys.modules))
        spec = importlib.util.spec_from_file_location(name, path)
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    return getattr(getattr(module, kind.title() + 'Module')(), kind + 's')()


class Functions(dict):
    """tsible's filters or tests, for a plugin that calls others."""

    def __init__(self, kind):
        self.kind = kind

    def __contains__(self, name):
        return ask('has', self.kind, name)

    def __missing__(self, name):
        return lambda value, *args, **kwargs: ask(self.kind, name, value, list(args), kwargs)

    def get(self, name, default=None):
        return self[name] if name in self else default


def function(kind, path, name, args, kwargs, variables):
    called = table(kind, path)[name]
    if not hasattr(called, 'jinja_pass_arg'):
        return called(*args, **kwargs)
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined)
    environment.filters, environment.tests = Functions('filter'), Functions('test')
    return environment.from_string('').new_context(variables, shared=True).call(called, *args, **kwargs)


def templating(variables, directory):
    files.set_basedir(directory)
    variables = ChainMap({}, variables)
    return variables, Templar(loader=files, variables=variables)


def lookup(name, terms, kwargs, variables, directory):
    variables, templar = templating(variables, directory)
    return plugin('lookup', name, loader=files, templar=templar).run(terms, variables=variables, **kwargs)


def inventory(name, path):
    data, source = InventoryData(), plugin('inventory', name)
    data.current_source = path
    source.parse(data, files, path, cache=True)
    if getattr(source, '_cache', None) and hasattr(source, 'update_cache_if_changed'):
        source.update_cache_if_changed()
    hosts = [[host.name, host.vars] for host in data.hosts.values()]
    return [hosts, [
        [group.name, dict(group.vars, **({'ansible_group_priority': group.priority} if group.priority != 1 else {})),
         [host.name for host in group.hosts], [child.name for child in group.child_groups]]
        for group in data.groups.values()
    ]]


vars_plugin = functools.lru_cache(maxsize=None)(functools.partial(plugin, 'vars'))


def variables_of(name, directory, members):
    entities = []
    for member, is_group, parents in members:
        entities.append(Group(member) if is_group else Host(member))
        for parent in map(Group, parents):
            (parent.add_child_group if is_group else parent.add_host)(entities[-1])
    return vars_plugin(name).get_vars(files, directory, entities)


OPERATIONS = {
    'start': start, 'paths': paths, 'function': function, 'lookup': lookup, 'inventory': inventory, 'vars': variables_of,
    'names': lambda kind, path: list(table(kind, path)),
    'accepts': lambda name, path: bool(plugin('inventory', name).verify_file(path)),
}
