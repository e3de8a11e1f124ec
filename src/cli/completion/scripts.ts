// A script knows nothing of the commands, so a saved copy stays right after an upgrade. It hands the line up
// to the cursor to `muster __complete`; answer.ts describes the reply.
// @bomb.sh/tab 0.0.23 completes nothing in a bash without bash-completion, and hands the typed line to `eval`.
import type { Cli, Outcome } from '../command.ts';

type Shell = 'bash' | 'zsh' | 'fish' | 'powershell';

// macOS has bash 3.2, with neither mapfile nor compopt. There, files are offered whenever nothing else is.
const BASH = `
_muster() {
  local paths word
  COMPREPLY=()
  {
    read -r paths
    while IFS=$'\\t' read -r word _; do COMPREPLY+=("$word"); done
  } <<<"$(MUSTER_LINE=\${COMP_LINE:0:COMP_POINT} muster __complete 2>/dev/null)"
  case $paths in
    folders) compopt +o default -o dirnames 2>/dev/null ;;
    none) compopt +o default 2>/dev/null ;;
  esac
  return 0
}
complete -o default -F _muster muster`;

const ZSH = `
_muster() {
  local -a reply described
  reply=("\${(@f)$(MUSTER_LINE="\${words[1,CURRENT-1]} $QIPREFIX$PREFIX" muster __complete 2>/dev/null)}")
  [[ $PREFIX == --*=* ]] && compset -P 1 '*='
  case $reply[1] in
    files) _files ;;
    folders) _files -/ ;;
    *)
      described=(\${\${reply[2,-1]/$'\\t'/:}%:})
      _describe muster described ;;
  esac
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
compdef _muster muster`;

const FISH = `
function __muster_complete
    set -l reply (MUSTER_LINE=(commandline -cp | string collect) muster __complete 2>/dev/null)
    set -l token (commandline -ct)
    set -l flag (string match -r -- '^--[^=]+=' "$token")
    switch "$reply[1]"
        case files
            # A command that has no completions gets fish's own for files.
            complete -C "__muster_any_file $token"
        case folders
            complete -C "__muster_any_file $token" | string match -- '*/'
        case '*'
            string replace -r -- '^' "$flag" $reply[2..]
    end
end
complete -c muster -f -a '(__muster_complete)'`;

// PowerShell offers files when a completer gives nothing.
const POWERSHELL = `
Register-ArgumentCompleter -Native -CommandName muster -ScriptBlock {
    param($typed, $command, $cursor)
    $length = $cursor - $command.Extent.StartOffset
    $env:MUSTER_LINE = $command.Extent.Text.PadRight($length).Substring(0, $length).Replace('\\', '/')
    $reply = @(muster __complete 2>$null)
    Remove-Item Env:MUSTER_LINE
    $flag = if ($typed -match '^--[^=]+=') { $Matches[0] } else { '' }
    $reply | Select-Object -Skip 1 | ForEach-Object {
        $word, $description = $_ -split '\\t', 2
        if (-not $description) { $description = $word }
        [System.Management.Automation.CompletionResult]::new("$flag$word", $word, 'ParameterValue', $description)
    }
}`;

const SCRIPTS: Record<Shell, string> = { bash: BASH, zsh: ZSH, fish: FISH, powershell: POWERSHELL };

export async function completion(_cli: Cli, shell: Shell): Promise<Outcome> {
  // The empty line keeps it apart from the last line of a file that it is added to.
  const script = `\n# Tab completion for muster${SCRIPTS[shell]}\n`;
  return { json: { shell, script }, text: script };
}
