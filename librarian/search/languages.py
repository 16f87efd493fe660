"""The languages that the parser knows, by what people call them."""

_NAMES = """Assembly, Astro, C, C#, C++, Clojure, Common Lisp, Crystal, CSS, Cuda, D, Dart, Elixir, Elm, Emacs Lisp,
    Erlang, F#, Fortran, GDScript, Gleam, Go, Groovy, Haskell, HTML, Java, JavaScript, Julia, Kotlin, Lua, MATLAB, Nim,
    Nix, Objective-C, OCaml, Odin, Pascal, Perl, PHP, PowerShell, Python, R, Racket, Ruby, Rust, Scala, Scheme, Shell,
    Solidity, Svelte, Swift, TeX, TypeScript, Vala, Verilog, Vim Script, Vue, Zig"""

LANGUAGES = {name.strip().lower(): name.strip() for name in _NAMES.split(",")} | {
    "bash": "Shell",
    "cpp": "C++",
    "csharp": "C#",
    "elisp": "Emacs Lisp",
    "golang": "Go",
    "js": "JavaScript",
    "ts": "TypeScript",
    "vimscript": "Vim Script",
}
# "Charts in HTML" and "a modal in Vue" say where a thing runs, which GitHub's main language for it seldom shows.
PLATFORMS = ("astro", "css", "html", "shell", "svelte", "tex", "vue")
