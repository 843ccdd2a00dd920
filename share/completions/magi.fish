# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_magi_global_optspecs
    string join \n c/continue r/resume= m/model= effort= permissions= allow= w/worktree= max-steps= max-cost= daemon root= h/help V/version
end

function __fish_magi_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_magi_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_magi_using_subcommand
    set -l cmd (__fish_magi_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c magi -n "__fish_magi_needs_command" -s r -l resume -d 'Carry on this session; the start or the end of its id is enough' -r
complete -c magi -n "__fish_magi_needs_command" -s m -l model -d 'The model to use' -r
complete -c magi -n "__fish_magi_needs_command" -l effort -d 'How hard it thinks: none, minimal, low, medium, high, xhigh or max' -r
complete -c magi -n "__fish_magi_needs_command" -l permissions -d 'What it may do unasked: read-only, ask, workspace or full' -r
complete -c magi -n "__fish_magi_needs_command" -l allow -d 'Allow this unasked, as in \'cargo test\', \'network:npm install\' or \'outside:git commit\'; can be repeated' -r
complete -c magi -n "__fish_magi_needs_command" -s w -l worktree -d 'Work in a git worktree of its own, beside the repository; an existing NAME is used again' -r
complete -c magi -n "__fish_magi_needs_command" -l max-steps -d 'Fail a turn that is not done after this many requests' -r
complete -c magi -n "__fish_magi_needs_command" -l max-cost -d 'Fail a turn that is not done when it has cost this much' -r
complete -c magi -n "__fish_magi_needs_command" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_needs_command" -s c -l continue -d 'Carry on the project\'s latest session'
complete -c magi -n "__fish_magi_needs_command" -l daemon -d 'Run the session in the daemon, so that it outlives the terminal'
complete -c magi -n "__fish_magi_needs_command" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_needs_command" -s V -l version -d 'Print version'
complete -c magi -n "__fish_magi_needs_command" -a "run" -d 'Run one turn with no screen; the answer goes to stdout'
complete -c magi -n "__fish_magi_needs_command" -a "sessions" -d 'Find, read, copy and prune stored sessions'
complete -c magi -n "__fish_magi_needs_command" -a "review" -d 'See the changes, and comment on them'
complete -c magi -n "__fish_magi_needs_command" -a "rewind" -d 'Undo the last turns of the project\'s latest session, files included'
complete -c magi -n "__fish_magi_needs_command" -a "context" -d 'Show what a new session would be told'
complete -c magi -n "__fish_magi_needs_command" -a "skills" -d 'List the skills, and why one is refused or off'
complete -c magi -n "__fish_magi_needs_command" -a "models" -d 'List the models that the providers offer'
complete -c magi -n "__fish_magi_needs_command" -a "mcp" -d 'Add, list, remove or log in to MCP servers'
complete -c magi -n "__fish_magi_needs_command" -a "login" -d 'Store a provider\'s key, read from stdin, or a command that prints it'
complete -c magi -n "__fish_magi_needs_command" -a "trust" -d 'Show the project\'s own settings, and let them apply'
complete -c magi -n "__fish_magi_needs_command" -a "daemon" -d 'Start, stop or look at the daemon, in which sessions outlive the terminal'
complete -c magi -n "__fish_magi_needs_command" -a "attach" -d 'Join a session of the daemon; with no id, choose among them'
complete -c magi -n "__fish_magi_needs_command" -a "serve" -d 'Speak the daemon\'s protocol on stdin and stdout'
complete -c magi -n "__fish_magi_needs_command" -a "acp" -d 'Serve the Agent Client Protocol on stdin and stdout, for an editor'
complete -c magi -n "__fish_magi_needs_command" -a "doctor" -d 'Check the settings, keys, provider, sandbox, git, MCP servers, daemon and terminal'
complete -c magi -n "__fish_magi_needs_command" -a "update" -d 'Install a newer magi with cargo, from where this one came'
complete -c magi -n "__fish_magi_needs_command" -a "completions" -d 'Print a shell\'s completion script'
complete -c magi -n "__fish_magi_needs_command" -a "demo" -d 'Watch a replay fix a failing test in a scratch project; needs no model'
complete -c magi -n "__fish_magi_needs_command" -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c magi -n "__fish_magi_using_subcommand run" -s r -l resume -d 'Carry on this session; the start or the end of its id is enough' -r
complete -c magi -n "__fish_magi_using_subcommand run" -s m -l model -d 'The model to use' -r
complete -c magi -n "__fish_magi_using_subcommand run" -l effort -d 'How hard it thinks: none, minimal, low, medium, high, xhigh or max' -r
complete -c magi -n "__fish_magi_using_subcommand run" -l permissions -d 'What it may do unasked: read-only, ask, workspace or full' -r
complete -c magi -n "__fish_magi_using_subcommand run" -l allow -d 'Allow this unasked, as in \'cargo test\', \'network:npm install\' or \'outside:git commit\'; can be repeated' -r
complete -c magi -n "__fish_magi_using_subcommand run" -s w -l worktree -d 'Work in a git worktree of its own, beside the repository; an existing NAME is used again' -r
complete -c magi -n "__fish_magi_using_subcommand run" -l max-steps -d 'Fail a turn that is not done after this many requests' -r
complete -c magi -n "__fish_magi_using_subcommand run" -l max-cost -d 'Fail a turn that is not done when it has cost this much' -r
complete -c magi -n "__fish_magi_using_subcommand run" -s a -l attach -d 'Attach a text file or an image; can be repeated' -r -F
complete -c magi -n "__fish_magi_using_subcommand run" -l until -d 'Keep working until this command passes; the exit status says whether it did' -r
complete -c magi -n "__fish_magi_using_subcommand run" -l schema -d 'Print an answer in JSON that fits this JSON Schema, or fail' -r -F
complete -c magi -n "__fish_magi_using_subcommand run" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand run" -s c -l continue -d 'Carry on the project\'s latest session'
complete -c magi -n "__fish_magi_using_subcommand run" -l detach -d 'Leave the turn to the daemon, print the session\'s id and return'
complete -c magi -n "__fish_magi_using_subcommand run" -l json -d 'Print the events, one JSON object to a line'
complete -c magi -n "__fish_magi_using_subcommand run" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export fork rename summary prune measure help" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export fork rename summary prune measure help" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export fork rename summary prune measure help" -f -a "list" -d 'List this project\'s sessions, the last changed first'
complete -c magi -n "__fish_magi_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export fork rename summary prune measure help" -f -a "show" -d 'Print a conversation, with each call on one line'
complete -c magi -n "__fish_magi_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export fork rename summary prune measure help" -f -a "search" -d 'Find the sessions that hold this text, in any letter case'
complete -c magi -n "__fish_magi_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export fork rename summary prune measure help" -f -a "export" -d 'Print a conversation with all its output, as Markdown'
complete -c magi -n "__fish_magi_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export fork rename summary prune measure help" -f -a "fork" -d 'Copy a session, and print the copy\'s id'
complete -c magi -n "__fish_magi_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export fork rename summary prune measure help" -f -a "rename" -d 'Give a session a name'
complete -c magi -n "__fish_magi_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export fork rename summary prune measure help" -f -a "summary" -d 'Print a session\'s running summary'
complete -c magi -n "__fish_magi_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export fork rename summary prune measure help" -f -a "prune" -d 'Delete old sessions, with their summaries, subagents and checkpoints'
complete -c magi -n "__fish_magi_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export fork rename summary prune measure help" -f -a "measure" -d 'Estimate how many tokens stored tool output could have saved; changes nothing'
complete -c magi -n "__fish_magi_using_subcommand sessions; and not __fish_seen_subcommand_from list show search export fork rename summary prune measure help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from list" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from list" -l all -d 'Those of every project'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from list" -l json -d 'Print one JSON array'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from show" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from show" -l json -d 'Print its entries as one JSON array'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from search" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from search" -l all -d 'Those of every project'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from search" -l json -d 'Print one JSON array'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from search" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from export" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from export" -l html -d 'One page of HTML instead'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from export" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from fork" -l turn -d 'Only up to the end of this turn, as `show` numbers them' -r
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from fork" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from fork" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from rename" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from rename" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from summary" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from summary" -l json -d 'Print one JSON array'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from summary" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l older-than -d 'Those that have not changed for this many days' -r
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l dry-run -d 'Only list them'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l all -d 'Those of every project'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from prune" -l json -d 'Print one JSON array'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from prune" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from measure" -l max-files -d 'Read at most this many logs, the newest' -r
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from measure" -l max-bytes -d 'Read at most this much in all' -r
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from measure" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from measure" -l json -d 'Print one JSON object'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from measure" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "list" -d 'List this project\'s sessions, the last changed first'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "show" -d 'Print a conversation, with each call on one line'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "search" -d 'Find the sessions that hold this text, in any letter case'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "export" -d 'Print a conversation with all its output, as Markdown'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "fork" -d 'Copy a session, and print the copy\'s id'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "rename" -d 'Give a session a name'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "summary" -d 'Print a session\'s running summary'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "prune" -d 'Delete old sessions, with their summaries, subagents and checkpoints'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "measure" -d 'Estimate how many tokens stored tool output could have saved; changes nothing'
complete -c magi -n "__fish_magi_using_subcommand sessions; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c magi -n "__fish_magi_using_subcommand review; and not __fish_seen_subcommand_from diff add list edit resolve reopen delete help" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand review; and not __fish_seen_subcommand_from diff add list edit resolve reopen delete help" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand review; and not __fish_seen_subcommand_from diff add list edit resolve reopen delete help" -f -a "diff" -d 'Print the uncommitted changes, untracked files too'
complete -c magi -n "__fish_magi_using_subcommand review; and not __fish_seen_subcommand_from diff add list edit resolve reopen delete help" -f -a "add" -d 'Comment on a line or a range, and print the comment\'s id'
complete -c magi -n "__fish_magi_using_subcommand review; and not __fish_seen_subcommand_from diff add list edit resolve reopen delete help" -f -a "list" -d 'List the comments, each where its code is now'
complete -c magi -n "__fish_magi_using_subcommand review; and not __fish_seen_subcommand_from diff add list edit resolve reopen delete help" -f -a "edit" -d 'Change a comment\'s text'
complete -c magi -n "__fish_magi_using_subcommand review; and not __fish_seen_subcommand_from diff add list edit resolve reopen delete help" -f -a "resolve" -d 'Mark comments as dealt with'
complete -c magi -n "__fish_magi_using_subcommand review; and not __fish_seen_subcommand_from diff add list edit resolve reopen delete help" -f -a "reopen" -d 'Open resolved comments again'
complete -c magi -n "__fish_magi_using_subcommand review; and not __fish_seen_subcommand_from diff add list edit resolve reopen delete help" -f -a "delete" -d 'Remove comments'
complete -c magi -n "__fish_magi_using_subcommand review; and not __fish_seen_subcommand_from diff add list edit resolve reopen delete help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from diff" -l base -d 'Everything since the branch left this one' -r
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from diff" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from diff" -l last-turn -d 'Only the last turn of the latest session that changed anything'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from diff" -l branch -d 'Everything since the branch left the main one'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from diff" -l stat -d 'List the files only'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from diff" -l json -d 'Print one JSON array'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from diff" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from add" -l base -d 'Everything since the branch left this one' -r
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from add" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from add" -l old -d 'The line is one that was removed, by its old number'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from add" -l last-turn -d 'Only the last turn of the latest session that changed anything'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from add" -l branch -d 'Everything since the branch left the main one'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from add" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from list" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from list" -l json -d 'Print one JSON array'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from edit" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from edit" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from resolve" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from resolve" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from reopen" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from reopen" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from delete" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from delete" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from help" -f -a "diff" -d 'Print the uncommitted changes, untracked files too'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from help" -f -a "add" -d 'Comment on a line or a range, and print the comment\'s id'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from help" -f -a "list" -d 'List the comments, each where its code is now'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from help" -f -a "edit" -d 'Change a comment\'s text'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from help" -f -a "resolve" -d 'Mark comments as dealt with'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from help" -f -a "reopen" -d 'Open resolved comments again'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from help" -f -a "delete" -d 'Remove comments'
complete -c magi -n "__fish_magi_using_subcommand review; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c magi -n "__fish_magi_using_subcommand rewind" -l session -d 'This session; the start or the end of its id is enough' -r
complete -c magi -n "__fish_magi_using_subcommand rewind" -l turns -d 'How many turns' -r
complete -c magi -n "__fish_magi_using_subcommand rewind" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand rewind" -l files-only -d 'Keep the conversation'
complete -c magi -n "__fish_magi_using_subcommand rewind" -l conversation-only -d 'Keep the files'
complete -c magi -n "__fish_magi_using_subcommand rewind" -l undo -d 'Take the last rewind back'
complete -c magi -n "__fish_magi_using_subcommand rewind" -l dry-run -d 'Only show what would change'
complete -c magi -n "__fish_magi_using_subcommand rewind" -l force -d 'Also overwrite files that have been changed since'
complete -c magi -n "__fish_magi_using_subcommand rewind" -l json -d 'Print the files as one JSON array'
complete -c magi -n "__fish_magi_using_subcommand rewind" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand context" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand context" -l full -d 'Print the exact prompt and tools'
complete -c magi -n "__fish_magi_using_subcommand context" -l json -d 'Print one JSON array'
complete -c magi -n "__fish_magi_using_subcommand context" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand skills" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand skills" -l json -d 'Print one JSON array'
complete -c magi -n "__fish_magi_using_subcommand skills" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand models" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand models" -l json -d 'Print one JSON array'
complete -c magi -n "__fish_magi_using_subcommand models" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand mcp; and not __fish_seen_subcommand_from add list remove login help" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand mcp; and not __fish_seen_subcommand_from add list remove login help" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand mcp; and not __fish_seen_subcommand_from add list remove login help" -f -a "add" -d 'Add a server to your settings, and try it'
complete -c magi -n "__fish_magi_using_subcommand mcp; and not __fish_seen_subcommand_from add list remove login help" -f -a "list" -d 'Start each server, and show how it does; exits 1 if one fails'
complete -c magi -n "__fish_magi_using_subcommand mcp; and not __fish_seen_subcommand_from add list remove login help" -f -a "remove" -d 'Take a server out of your settings, and delete its token'
complete -c magi -n "__fish_magi_using_subcommand mcp; and not __fish_seen_subcommand_from add list remove login help" -f -a "login" -d 'Log in to a server with OAuth, in your browser'
complete -c magi -n "__fish_magi_using_subcommand mcp; and not __fish_seen_subcommand_from add list remove login help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c magi -n "__fish_magi_using_subcommand mcp; and __fish_seen_subcommand_from add" -s e -l env -d 'A variable for the command; can be repeated' -r
complete -c magi -n "__fish_magi_using_subcommand mcp; and __fish_seen_subcommand_from add" -s H -l header -d 'A header for the address; can be repeated' -r
complete -c magi -n "__fish_magi_using_subcommand mcp; and __fish_seen_subcommand_from add" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand mcp; and __fish_seen_subcommand_from add" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand mcp; and __fish_seen_subcommand_from list" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand mcp; and __fish_seen_subcommand_from list" -l json -d 'Print one JSON array, with the tools\' names'
complete -c magi -n "__fish_magi_using_subcommand mcp; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand mcp; and __fish_seen_subcommand_from remove" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand mcp; and __fish_seen_subcommand_from remove" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand mcp; and __fish_seen_subcommand_from login" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand mcp; and __fish_seen_subcommand_from login" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand mcp; and __fish_seen_subcommand_from help" -f -a "add" -d 'Add a server to your settings, and try it'
complete -c magi -n "__fish_magi_using_subcommand mcp; and __fish_seen_subcommand_from help" -f -a "list" -d 'Start each server, and show how it does; exits 1 if one fails'
complete -c magi -n "__fish_magi_using_subcommand mcp; and __fish_seen_subcommand_from help" -f -a "remove" -d 'Take a server out of your settings, and delete its token'
complete -c magi -n "__fish_magi_using_subcommand mcp; and __fish_seen_subcommand_from help" -f -a "login" -d 'Log in to a server with OAuth, in your browser'
complete -c magi -n "__fish_magi_using_subcommand mcp; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c magi -n "__fish_magi_using_subcommand login" -l command -d 'A shell command that prints the key, stored in its place' -r
complete -c magi -n "__fish_magi_using_subcommand login" -l base-url -d 'The server\'s address, saved in the settings' -r
complete -c magi -n "__fish_magi_using_subcommand login" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand login" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand trust" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand trust" -s y -l yes -d 'Do not ask'
complete -c magi -n "__fish_magi_using_subcommand trust" -l revoke -d 'Take the trust back'
complete -c magi -n "__fish_magi_using_subcommand trust" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand daemon; and not __fish_seen_subcommand_from start stop status run proxy help" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand daemon; and not __fish_seen_subcommand_from start stop status run proxy help" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand daemon; and not __fish_seen_subcommand_from start stop status run proxy help" -f -a "start" -d 'Start it in the background, unless it runs'
complete -c magi -n "__fish_magi_using_subcommand daemon; and not __fish_seen_subcommand_from start stop status run proxy help" -f -a "stop" -d 'Stop it; it refuses while turns run'
complete -c magi -n "__fish_magi_using_subcommand daemon; and not __fish_seen_subcommand_from start stop status run proxy help" -f -a "status" -d 'List its sessions; exits 1 if it is not running'
complete -c magi -n "__fish_magi_using_subcommand daemon; and not __fish_seen_subcommand_from start stop status run proxy help" -f -a "run" -d 'Run it in the foreground, as systemd wants'
complete -c magi -n "__fish_magi_using_subcommand daemon; and not __fish_seen_subcommand_from start stop status run proxy help" -f -a "proxy"
complete -c magi -n "__fish_magi_using_subcommand daemon; and not __fish_seen_subcommand_from start stop status run proxy help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c magi -n "__fish_magi_using_subcommand daemon; and __fish_seen_subcommand_from start" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand daemon; and __fish_seen_subcommand_from start" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand daemon; and __fish_seen_subcommand_from stop" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand daemon; and __fish_seen_subcommand_from stop" -l force -d 'Interrupt them'
complete -c magi -n "__fish_magi_using_subcommand daemon; and __fish_seen_subcommand_from stop" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand daemon; and __fish_seen_subcommand_from status" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand daemon; and __fish_seen_subcommand_from status" -l json -d 'Print one JSON array'
complete -c magi -n "__fish_magi_using_subcommand daemon; and __fish_seen_subcommand_from status" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand daemon; and __fish_seen_subcommand_from run" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand daemon; and __fish_seen_subcommand_from run" -l detached
complete -c magi -n "__fish_magi_using_subcommand daemon; and __fish_seen_subcommand_from run" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand daemon; and __fish_seen_subcommand_from proxy" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand daemon; and __fish_seen_subcommand_from proxy" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand daemon; and __fish_seen_subcommand_from help" -f -a "start" -d 'Start it in the background, unless it runs'
complete -c magi -n "__fish_magi_using_subcommand daemon; and __fish_seen_subcommand_from help" -f -a "stop" -d 'Stop it; it refuses while turns run'
complete -c magi -n "__fish_magi_using_subcommand daemon; and __fish_seen_subcommand_from help" -f -a "status" -d 'List its sessions; exits 1 if it is not running'
complete -c magi -n "__fish_magi_using_subcommand daemon; and __fish_seen_subcommand_from help" -f -a "run" -d 'Run it in the foreground, as systemd wants'
complete -c magi -n "__fish_magi_using_subcommand daemon; and __fish_seen_subcommand_from help" -f -a "proxy"
complete -c magi -n "__fish_magi_using_subcommand daemon; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c magi -n "__fish_magi_using_subcommand attach" -l ssh -d 'Use the daemon of another machine, through your own ssh' -r
complete -c magi -n "__fish_magi_using_subcommand attach" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand attach" -l json -d 'Print the turn\'s events to its end, or with no id the sessions'
complete -c magi -n "__fish_magi_using_subcommand attach" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand serve" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand serve" -l stdio -d 'Serve one client, whose leaving ends its turn'
complete -c magi -n "__fish_magi_using_subcommand serve" -l schema -d 'Print the protocol\'s JSON Schema'
complete -c magi -n "__fish_magi_using_subcommand serve" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand acp" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand acp" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand doctor" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand doctor" -l json -d 'Print one JSON array'
complete -c magi -n "__fish_magi_using_subcommand doctor" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand update" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand update" -l check -d 'Only say whether there is one'
complete -c magi -n "__fish_magi_using_subcommand update" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand completions" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand completions" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand demo" -l root -d 'The project root [default: the git worktree around the current folder]' -r -F
complete -c magi -n "__fish_magi_using_subcommand demo" -l json -d 'Print the events, one JSON object to a line'
complete -c magi -n "__fish_magi_using_subcommand demo" -s h -l help -d 'Print help'
complete -c magi -n "__fish_magi_using_subcommand help; and not __fish_seen_subcommand_from run sessions review rewind context skills models mcp login trust daemon attach serve acp doctor update completions demo help" -f -a "run" -d 'Run one turn with no screen; the answer goes to stdout'
complete -c magi -n "__fish_magi_using_subcommand help; and not __fish_seen_subcommand_from run sessions review rewind context skills models mcp login trust daemon attach serve acp doctor update completions demo help" -f -a "sessions" -d 'Find, read, copy and prune stored sessions'
complete -c magi -n "__fish_magi_using_subcommand help; and not __fish_seen_subcommand_from run sessions review rewind context skills models mcp login trust daemon attach serve acp doctor update completions demo help" -f -a "review" -d 'See the changes, and comment on them'
complete -c magi -n "__fish_magi_using_subcommand help; and not __fish_seen_subcommand_from run sessions review rewind context skills models mcp login trust daemon attach serve acp doctor update completions demo help" -f -a "rewind" -d 'Undo the last turns of the project\'s latest session, files included'
complete -c magi -n "__fish_magi_using_subcommand help; and not __fish_seen_subcommand_from run sessions review rewind context skills models mcp login trust daemon attach serve acp doctor update completions demo help" -f -a "context" -d 'Show what a new session would be told'
complete -c magi -n "__fish_magi_using_subcommand help; and not __fish_seen_subcommand_from run sessions review rewind context skills models mcp login trust daemon attach serve acp doctor update completions demo help" -f -a "skills" -d 'List the skills, and why one is refused or off'
complete -c magi -n "__fish_magi_using_subcommand help; and not __fish_seen_subcommand_from run sessions review rewind context skills models mcp login trust daemon attach serve acp doctor update completions demo help" -f -a "models" -d 'List the models that the providers offer'
complete -c magi -n "__fish_magi_using_subcommand help; and not __fish_seen_subcommand_from run sessions review rewind context skills models mcp login trust daemon attach serve acp doctor update completions demo help" -f -a "mcp" -d 'Add, list, remove or log in to MCP servers'
complete -c magi -n "__fish_magi_using_subcommand help; and not __fish_seen_subcommand_from run sessions review rewind context skills models mcp login trust daemon attach serve acp doctor update completions demo help" -f -a "login" -d 'Store a provider\'s key, read from stdin, or a command that prints it'
complete -c magi -n "__fish_magi_using_subcommand help; and not __fish_seen_subcommand_from run sessions review rewind context skills models mcp login trust daemon attach serve acp doctor update completions demo help" -f -a "trust" -d 'Show the project\'s own settings, and let them apply'
complete -c magi -n "__fish_magi_using_subcommand help; and not __fish_seen_subcommand_from run sessions review rewind context skills models mcp login trust daemon attach serve acp doctor update completions demo help" -f -a "daemon" -d 'Start, stop or look at the daemon, in which sessions outlive the terminal'
complete -c magi -n "__fish_magi_using_subcommand help; and not __fish_seen_subcommand_from run sessions review rewind context skills models mcp login trust daemon attach serve acp doctor update completions demo help" -f -a "attach" -d 'Join a session of the daemon; with no id, choose among them'
complete -c magi -n "__fish_magi_using_subcommand help; and not __fish_seen_subcommand_from run sessions review rewind context skills models mcp login trust daemon attach serve acp doctor update completions demo help" -f -a "serve" -d 'Speak the daemon\'s protocol on stdin and stdout'
complete -c magi -n "__fish_magi_using_subcommand help; and not __fish_seen_subcommand_from run sessions review rewind context skills models mcp login trust daemon attach serve acp doctor update completions demo help" -f -a "acp" -d 'Serve the Agent Client Protocol on stdin and stdout, for an editor'
complete -c magi -n "__fish_magi_using_subcommand help; and not __fish_seen_subcommand_from run sessions review rewind context skills models mcp login trust daemon attach serve acp doctor update completions demo help" -f -a "doctor" -d 'Check the settings, keys, provider, sandbox, git, MCP servers, daemon and terminal'
complete -c magi -n "__fish_magi_using_subcommand help; and not __fish_seen_subcommand_from run sessions review rewind context skills models mcp login trust daemon attach serve acp doctor update completions demo help" -f -a "update" -d 'Install a newer magi with cargo, from where this one came'
complete -c magi -n "__fish_magi_using_subcommand help; and not __fish_seen_subcommand_from run sessions review rewind context skills models mcp login trust daemon attach serve acp doctor update completions demo help" -f -a "completions" -d 'Print a shell\'s completion script'
complete -c magi -n "__fish_magi_using_subcommand help; and not __fish_seen_subcommand_from run sessions review rewind context skills models mcp login trust daemon attach serve acp doctor update completions demo help" -f -a "demo" -d 'Watch a replay fix a failing test in a scratch project; needs no model'
complete -c magi -n "__fish_magi_using_subcommand help; and not __fish_seen_subcommand_from run sessions review rewind context skills models mcp login trust daemon attach serve acp doctor update completions demo help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "list" -d 'List this project\'s sessions, the last changed first'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "show" -d 'Print a conversation, with each call on one line'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "search" -d 'Find the sessions that hold this text, in any letter case'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "export" -d 'Print a conversation with all its output, as Markdown'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "fork" -d 'Copy a session, and print the copy\'s id'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "rename" -d 'Give a session a name'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "summary" -d 'Print a session\'s running summary'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "prune" -d 'Delete old sessions, with their summaries, subagents and checkpoints'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from sessions" -f -a "measure" -d 'Estimate how many tokens stored tool output could have saved; changes nothing'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from review" -f -a "diff" -d 'Print the uncommitted changes, untracked files too'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from review" -f -a "add" -d 'Comment on a line or a range, and print the comment\'s id'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from review" -f -a "list" -d 'List the comments, each where its code is now'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from review" -f -a "edit" -d 'Change a comment\'s text'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from review" -f -a "resolve" -d 'Mark comments as dealt with'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from review" -f -a "reopen" -d 'Open resolved comments again'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from review" -f -a "delete" -d 'Remove comments'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from mcp" -f -a "add" -d 'Add a server to your settings, and try it'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from mcp" -f -a "list" -d 'Start each server, and show how it does; exits 1 if one fails'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from mcp" -f -a "remove" -d 'Take a server out of your settings, and delete its token'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from mcp" -f -a "login" -d 'Log in to a server with OAuth, in your browser'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from daemon" -f -a "start" -d 'Start it in the background, unless it runs'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from daemon" -f -a "stop" -d 'Stop it; it refuses while turns run'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from daemon" -f -a "status" -d 'List its sessions; exits 1 if it is not running'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from daemon" -f -a "run" -d 'Run it in the foreground, as systemd wants'
complete -c magi -n "__fish_magi_using_subcommand help; and __fish_seen_subcommand_from daemon" -f -a "proxy"
