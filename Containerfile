# An execution environment for AWX and ansible-runner, in which the ansible* commands are tsible. See docs/awx.md.
#   podman build -t tsible-ee .
ARG BASE=node:22-trixie-slim

FROM ${BASE} AS build
WORKDIR /source
COPY . .
RUN npm ci && npm pack && mv tsible-*.tgz /tsible.tgz

FROM ${BASE}
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates dumb-init git openssh-client python3-venv rsync sshpass \
    && rm -rf /var/lib/apt/lists/*

# ansible-core is there for plugins and modules that are written in Python.
RUN python3 -m venv /opt/ansible \
    && /opt/ansible/bin/pip install --no-cache-dir 'ansible-core>=2.20,<2.21' ansible-runner \
    && ln -s /opt/ansible/bin/ansible-runner /usr/local/bin/
ENV TSIBLE_ANSIBLE_CORE=/opt/ansible

# The last step leaves V8's code cache, which a job's user could not write.
COPY --from=build /tsible.tgz /tmp/
RUN npm install --global /tmp/tsible.tgz && rm /tmp/tsible.tgz && npm cache clean --force \
    && for command in '' -playbook -inventory -vault -config -galaxy -doc; do \
         ln -s "tsible$command" "/usr/local/bin/ansible$command"; \
       done \
    && echo '[{hosts: localhost, tasks: [ping: {}]}]' > /tmp/first.yml && ansible-playbook /tmp/first.yml && rm /tmp/first.yml

# OpenShift picks a user id of its own, in group 0.
RUN install -d -m 2775 -g 0 /runner /runner/project
ENV HOME=/runner LANG=C.UTF-8
WORKDIR /runner
USER 1000:0
LABEL ansible-execution-environment=true
ENTRYPOINT ["dumb-init", "--"]
CMD ["bash"]
