export const certificateOption = {
  validate_certs: { type: 'boolean', default: true, description: "Check the server's certificate." },
} as const;

/** What `uri` and `get_url` share. */
export const requestOptions = {
  url: { type: 'string', description: 'Where to send the request.' },
  ...certificateOption,
  client_cert: { type: 'string', format: 'path', description: 'A PEM certificate chain on the host to present. It may hold the key too.' },
  client_key: { type: 'string', format: 'path', description: 'The PEM key for `client_cert`.' },
  ciphers: { type: 'array', items: { type: 'string' }, description: 'The TLS ciphers to offer, as OpenSSL names them.' },
  decompress: { type: 'boolean', default: true, description: 'Unpack an answer whose `Content-Encoding` is gzip.' },
  force_basic_auth: { type: 'boolean', default: false, description: 'Send the credentials at once, without waiting to be asked.' },
  headers: { type: 'object', exact: true, description: 'More request headers.' },
  http_agent: { type: 'string', default: 'ansible-httpget', description: 'The `User-Agent`.' },
  unredirected_headers: { type: 'array', items: { type: 'string' }, default: [], description: 'Headers to leave out after a redirect.' },
  use_gssapi: { type: 'boolean', default: false, description: 'Authenticate with Kerberos. The host needs curl.' },
  use_netrc: { type: 'boolean', default: true, description: "Take credentials from the host's `~/.netrc` if none are given." },
  use_proxy: { type: 'boolean', default: true, description: "Use the proxy that the host's environment names." },
} as const;
