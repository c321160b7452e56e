//! The scripts with which shells complete a command.

use clap::builder::PossibleValuesParser;
use clap::{Command, CommandFactory};
use clap_complete::Shell;

use crate::arguments::Arguments;

pub fn script(shell: Shell) -> String {
    let names: Vec<&str> = robsim::bundled().iter().map(robsim::Bundled::name).collect();
    let of_list = PossibleValuesParser::new(&names);
    let mut command =
        Arguments::command().mut_subcommand("list", |list| list.mut_arg("name", |own| own.value_parser(of_list)));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "robsim", &mut script);
    let script = String::from_utf8_lossy(&script);
    if shell != Shell::Bash {
        return script.into();
    }
    // clap offers either files or listed values, and a FILE may be either.
    let loads = |own: &&Command| own.get_name() != "new" && own.get_positionals().any(|own| own.get_id() == "file");
    let loading: Vec<&str> = command.get_subcommands().filter(loads).map(Command::get_name).collect();
    let (loading, names) = (loading.join(" "), names.join(" "));
    format!(
        r#"{}
_robsim_or_file() {{
    if [[ $COMP_CWORD -eq 2 && $2 != -* && " {loading} " == *" ${{COMP_WORDS[1]}} "* ]]; then
        COMPREPLY=($(compgen -W "{names}" -- "$2"))
        # Where no bundled name fits, files are left to the shell.
        [[ ${{#COMPREPLY[@]}} -eq 0 ]] && return
        local IFS=$'\n'
        COMPREPLY+=($(compgen -f -- "$2"))
        compopt -o filenames 2>/dev/null || true
    else
        _robsim "$@"
    fi
}}"#,
        script.replace("-F _robsim ", "-F _robsim_or_file ")
    )
}
