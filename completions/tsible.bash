# Written by `npm run docs` from the flags of the commands.
_tsible() {
  local word=$2 typed="${1##*/} " earlier flags valued actions
  typed=${typed/#ansible/tsible}
  for earlier in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do [[ $earlier == -* ]] || typed+="$earlier "; done
  case $typed in
    'tsible-galaxy role install '*)
      flags='-s --server --token -c --ignore-certs --timeout -v --verbose -f --force --force-with-deps -n --no-deps -i --ignore-errors -p --roles-path -r --role-file -g --keep-scm-meta -h --help'
      valued='-s --server --token --timeout -p --roles-path -r --role-file'
      ;;
    'tsible-galaxy role list '*)
      flags='-s --server --token -c --ignore-certs --timeout -v --verbose -p --roles-path -h --help'
      valued='-s --server --token --timeout -p --roles-path'
      ;;
    'tsible-galaxy role remove '*)
      flags='-s --server --token -c --ignore-certs --timeout -v --verbose -p --roles-path -h --help'
      valued='-s --server --token --timeout -p --roles-path'
      ;;
    'tsible-galaxy role init '*)
      flags='-s --server --token -c --ignore-certs --timeout -v --verbose --init-path -f --force --offline -h --help'
      valued='-s --server --token --timeout --init-path'
      ;;
    'tsible-galaxy collection install '*)
      flags='-s --server --token -c --ignore-certs --timeout -v --verbose -f --force --force-with-deps -n --no-deps -i --ignore-errors -p --collections-path -r --requirements-file -U --upgrade --pre --offline --no-cache --clear-response-cache -h --help'
      valued='-s --server --token --timeout -p --collections-path -r --requirements-file'
      ;;
    'tsible-galaxy collection list '*)
      flags='-s --server --token -c --ignore-certs --timeout -v --verbose -p --collections-path --format -h --help'
      valued='-s --server --token --timeout -p --collections-path --format'
      ;;
    'tsible-galaxy collection init '*)
      flags='-s --server --token -c --ignore-certs --timeout -v --verbose --init-path -f --force -h --help'
      valued='-s --server --token --timeout --init-path'
      ;;
    'tsible-galaxy role '*)
      flags='-h --help'
      valued=''
      actions='install list remove init'
      ;;
    'tsible-galaxy collection '*)
      flags='-h --help'
      valued=''
      actions='install list init'
      ;;
    'tsible-galaxy install '*)
      flags='-s --server --token -c --ignore-certs --timeout -v --verbose -f --force --force-with-deps -n --no-deps -i --ignore-errors -p --roles-path -r --role-file -g --keep-scm-meta -h --help'
      valued='-s --server --token --timeout -p --roles-path -r --role-file'
      ;;
    'tsible-galaxy list '*)
      flags='-s --server --token -c --ignore-certs --timeout -v --verbose -p --roles-path -h --help'
      valued='-s --server --token --timeout -p --roles-path'
      ;;
    'tsible-galaxy remove '*)
      flags='-s --server --token -c --ignore-certs --timeout -v --verbose -p --roles-path -h --help'
      valued='-s --server --token --timeout -p --roles-path'
      ;;
    'tsible-galaxy init '*)
      flags='-s --server --token -c --ignore-certs --timeout -v --verbose --init-path -f --force --offline -h --help'
      valued='-s --server --token --timeout --init-path'
      ;;
    'tsible '*)
      flags='-m --module-name -a --args -o --one-line -t --tree -B --background -P --poll --task-timeout --version -v --verbose -i --inventory --inventory-file -l --limit -e --extra-vars --flush-cache --dialect --vault-id -J --ask-vault-password --ask-vault-pass --vault-password-file --vault-pass-file -C --check -D --diff --live --report --list-hosts -f --forks -M --module-path -u --user -c --connection -T --timeout --private-key --key-file -k --ask-pass --connection-password-file --conn-pass-file --ssh-common-args --ssh-extra-args --sftp-extra-args --scp-extra-args -b --become --become-user --become-method -K --ask-become-pass --become-password-file --become-pass-file --playbook-dir -h --help'
      valued='-m --module-name -a --args -t --tree -B --background -P --poll --task-timeout -i --inventory --inventory-file -l --limit -e --extra-vars --dialect --vault-id --vault-password-file --vault-pass-file --report -f --forks -M --module-path -u --user -c --connection -T --timeout --private-key --key-file --connection-password-file --conn-pass-file --ssh-common-args --ssh-extra-args --sftp-extra-args --scp-extra-args --become-user --become-method --become-password-file --become-pass-file --playbook-dir'
      ;;
    'tsible-config '*)
      flags='-c --config --only-changed --changed-only -f --format --disabled -t --type --version -v --verbose -h --help'
      valued='-c --config -f --format -t --type'
      actions='list dump view init validate'
      ;;
    'tsible-doc '*)
      flags='-l --list -F --list_files -t --type -j --json -s --snippet --new-module -M --module-path --playbook-dir --version -v --verbose -h --help'
      valued='-t --type --new-module -M --module-path --playbook-dir'
      ;;
    'tsible-galaxy '*)
      flags='--version -h --help'
      valued=''
      actions='role collection install list remove init'
      ;;
    'tsible-inventory '*)
      flags='--list --host --explain --graph --vars -y --yaml --toml --export --output --version -v --verbose -i --inventory --inventory-file -l --limit -e --extra-vars --flush-cache --dialect --vault-id -J --ask-vault-password --ask-vault-pass --vault-password-file --vault-pass-file --playbook-dir -h --help'
      valued='--host --explain --output -i --inventory --inventory-file -l --limit -e --extra-vars --dialect --vault-id --vault-password-file --vault-pass-file --playbook-dir'
      ;;
    'tsible-playbook '*)
      flags='--version -v --verbose -i --inventory --inventory-file -l --limit -e --extra-vars --flush-cache --dialect --vault-id -J --ask-vault-password --ask-vault-pass --vault-password-file --vault-pass-file -C --check -D --diff --live --report --list-hosts -f --forks -M --module-path -u --user -c --connection -T --timeout --private-key --key-file -k --ask-pass --connection-password-file --conn-pass-file --ssh-common-args --ssh-extra-args --sftp-extra-args --scp-extra-args -b --become --become-user --become-method -K --ask-become-pass --become-password-file --become-pass-file -t --tags --skip-tags --start-at-task --step --force-handlers --list-tasks --list-tags --syntax-check --preflight --json --explain --journal --resume -h --help'
      valued='-i --inventory --inventory-file -l --limit -e --extra-vars --dialect --vault-id --vault-password-file --vault-pass-file --report -f --forks -M --module-path -u --user -c --connection -T --timeout --private-key --key-file --connection-password-file --conn-pass-file --ssh-common-args --ssh-extra-args --sftp-extra-args --scp-extra-args --become-user --become-method --become-password-file --become-pass-file -t --tags --skip-tags --start-at-task --explain --journal --resume'
      ;;
    'tsible-vault '*)
      flags='--vault-id -J --ask-vault-password --ask-vault-pass --vault-password-file --vault-pass-file --encrypt-vault-id --output --new-vault-id --new-vault-password-file -n --name --stdin-name -p --prompt --show-input --skip-tty-check --version -v --verbose -h --help'
      valued='--vault-id --vault-password-file --vault-pass-file --encrypt-vault-id --output --new-vault-id --new-vault-password-file -n --name --stdin-name'
      actions='create edit view encrypt decrypt rekey encrypt_string'
      ;;
  esac
  for earlier in $actions; do [[ $typed == *" $earlier "* ]] && actions=; done
  COMPREPLY=()
  [[ -n $3 && " $valued " == *" $3 "* ]] && return
  if [[ $word == -* ]]; then COMPREPLY=($(compgen -W "$flags" -- "$word")); else COMPREPLY=($(compgen -W "$actions" -- "$word")); fi
}
complete -o default -F _tsible tsible tsible-config tsible-doc tsible-galaxy tsible-inventory tsible-playbook tsible-vault
