"""The conversation with tsible: one JSON message a line, with tags for what JSON lacks."""
import base64
import datetime
import json
import threading
import traceback
from collections.abc import Iterable, Mapping

from ansible import errors, template
from ansible.vars.hostvars import HostVars, HostVarsVars
from jinja2 import Undefined, UndefinedError

# From 2.19 on, text is a template only if it is marked as one. Before, it is one unless it is marked as not.
if hasattr(template, 'trust_as_template'):
    as_template, is_template, as_text = template.trust_as_template, template.is_trusted_as_template, str
    from ansible._internal._templating._utils import Omit as OMIT
else:
    from ansible.utils.unsafe_proxy import AnsibleUnsafeText as as_text
    as_template, OMIT = str, '__omit_place_holder__tsible'

    def is_template(text):
        return not hasattr(text, '__UNSAFE__')


class Remote(Mapping):
    """Variables that stay in tsible until they are read."""

    def __init__(self, handle):
        self.handle, self._known = handle, {}

    def __getitem__(self, key):
        if key not in self._known:
            self._known[key] = ask('get', self.handle, key)
        if not self._known[key]:
            raise KeyError(key)
        return self._known[key][0]

    def __iter__(self):
        return iter(ask('keys', self.handle))

    def __len__(self):
        return len(ask('keys', self.handle))

    def __bool__(self):
        return True

    def __deepcopy__(self, memo):
        return self

    def raw_get(self, key):
        return self[key]


HostVars.register(Remote)
HostVarsVars.register(Remote)

TAGS = {
    'dict': dict, 'tuple': tuple, 'bytes': base64.b64decode, 'remote': Remote, 'omit': lambda _: OMIT, 'text': as_text,
    'template': as_template, 'date': datetime.date.fromisoformat, 'datetime': datetime.datetime.fromisoformat,
}
DECODER = json.JSONDecoder(object_hook=lambda item: TAGS[item['$']](item['v']) if '$' in item else item)


def encode(value, keeps_templates=False):
    def inner(item):
        return encode(item, keeps_templates)

    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    if type(value).__name__ in ('AnsibleVaultEncryptedUnicode', 'EncryptedString'):
        return str(value)
    if value is OMIT or (isinstance(value, str) and value == OMIT):
        return {'$': 'omit', 'v': None}
    if isinstance(value, str) and keeps_templates and '{' in value and is_template(value):
        return {'$': 'template', 'v': value}
    if value is None or isinstance(value, (str, bool, int, float)):
        return value
    if isinstance(value, Remote):
        return {'$': 'remote', 'v': value.handle}
    if isinstance(value, (bytes, bytearray)):
        return {'$': 'bytes', 'v': base64.b64encode(value).decode()}
    if isinstance(value, datetime.date):
        clock = [value.hour, value.minute, value.second, value.microsecond] if isinstance(value, datetime.datetime) else []
        offset = value.utcoffset() if clock else None
        seconds = None if offset is None else int(offset.total_seconds())
        return {'$': 'date', 'v': [[value.year, value.month, value.day] + clock, seconds]}
    if isinstance(value, Mapping):
        return {'$': 'dict', 'v': [[inner(key), inner(item)] for key, item in value.items()]}
    if isinstance(value, tuple):
        return {'$': 'tuple', 'v': [inner(item) for item in value]}
    return [inner(item) for item in value] if isinstance(value, Iterable) else str(value)


def describe(error):
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if '/tsible_' not in frame.filename]
    is_expected = isinstance(error, errors.AnsibleError)
    return {
        'message': str(error) or type(error).__name__,
        'undefined': isinstance(error, (errors.AnsibleUndefinedVariable, UndefinedError)),
        'frames': [] if is_expected else [[frame.filename, frame.lineno] for frame in frames],
    }


class Line:
    current = None

    def __init__(self, reader, writer, operations):
        self.reader, self.writer, self.operations, self.lock = reader, writer, operations, threading.RLock()
        Line.current = self

    def send(self, **message):
        self.writer.write(json.dumps(message).encode() + b'\n')
        self.writer.flush()

    def serve(self):
        """Carries out requests until an answer comes. To find one, tsible may well have to call another plugin."""
        for line in self.reader:
            message = DECODER.decode(line.decode())
            if 'do' not in message:
                return message
            try:
                value = self.operations[message['do']](*message['args'])
                reply = dict(value=encode(value, message['do'] in ('inventory', 'vars')))
            except (Exception, SystemExit) as error:
                reply = dict(error=describe(error))
            self.send(**reply)
        raise KeyboardInterrupt


def ask(question, *args):
    with Line.current.lock:
        Line.current.send(ask=question, args=encode(list(args)))
        answer = Line.current.serve()
    if 'error' in answer:
        raise (errors.AnsibleConnectionFailure if answer['unreachable'] else errors.AnsibleError)(answer['error'])
    return answer['value']
