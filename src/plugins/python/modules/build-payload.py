"""Has ansible-core gather the libraries of one module. Reads a request on standard input and prints the payload."""
import sys

sys.path[:] = [folder for folder in sys.path if folder]

import base64, datetime, inspect, io, json, os, re, zipfile, zlib

request = json.load(sys.stdin)
sys.path[:] = request['sysPath']
reply, sys.stdout = sys.stdout, sys.stderr

from ansible import constants
from ansible.executor import module_common
from ansible.module_utils.common.parameters import PASS_VARS
from ansible.plugins import loader

if hasattr(loader, 'init_plugin_loader'):
    loader.init_plugin_loader()


def gather(name, source):
    archive = zipfile.ZipFile(io.BytesIO(), 'w')
    offered = dict(name=request['name'], module_fqn=name, module_data=source, zf=archive, date_time=datetime.datetime.now())
    wanted = inspect.signature(module_common.recursive_finder).parameters
    if 'extension_manager' in wanted:
        offered['extension_manager'] = module_common._builder.ExtensionManager()
    elif 'date_time' in wanted:
        del offered['date_time']
    metadata = module_common.recursive_finder(**{key: offered[key] for key in wanted if key in offered})
    return {path: archive.read(path) for path in archive.namelist()}, getattr(metadata, 'serialization_profile', None)


def is_from_core(path, source):
    original = os.path.join(os.path.dirname(request['directory']), path)
    if not path.startswith('ansible/module_utils/') or not os.path.isfile(original):
        return False
    with open(original, 'rb') as file:
        return file.read() == source


def dotted(path):
    return re.sub(r'(/__init__)?\.py$', '', path).replace('/', '.')


def build():
    name = request['qualifiedName']
    source = base64.b64decode(request['source'])
    files, profile = gather(name, source)
    parts = name.split('.')
    for depth in range(1, len(parts)):
        files.setdefault('/'.join(parts[:depth] + ['__init__.py']), b'')
    files['/'.join(parts) + '.py'] = source
    text = b'\n'.join(files.values()).decode('latin1')
    imported = set(re.findall(r'^(?:import|from) +([\w.]+)', text, re.M))
    standard = [one for one in imported if one.split('.')[0] in getattr(sys, 'stdlib_module_names', ())]
    # Other libraries may look at the host as they load, so each call loads them afresh. So may one that replaces a part of the core.
    core = [dotted(path) for path in files if is_from_core(path, files[path])]
    replaced = [path for path in files if path.startswith('ansible/module_utils/') and dotted(path) not in core and files[path].strip()
                and path != 'ansible/module_utils/__init__.py' and os.path.isfile(os.path.join(request['directory'], '..', path))]
    pythons = constants.config.get_config_value('INTERPRETER_PYTHON_FALLBACK')
    prefers_platform = constants.config.get_configuration_definition('_INTERPRETER_PYTHON_DISTRO_MAP')
    return dict(
        name=name,
        profile=profile,
        files={path: base64.b64encode(zlib.compress(content)).decode() for path, content in files.items()},
        preload=sorted(set(standard) - {'this', 'antigravity', 'readline'}) + ([] if replaced else sorted(core)),
        collections=sorted(set(re.findall(r'ansible_collections[./](\w+)[./](\w+)', text + ' '.join(files)))),
        internalArguments=list(PASS_VARS),
        pythons=(['/usr/libexec/platform-python', '/usr/bin/python3'] if prefers_platform else []) + list(pythons),
    )


try:
    json.dump(build(), reply)
except Exception as error:
    json.dump(dict(error=str(error)), reply)
