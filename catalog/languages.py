"""Programming languages, by what people call them."""

import re

_NAMES = """Assembly, Astro, C, C#, C++, Clojure, COBOL, Common Lisp, Crystal, CSS, Cuda, D, Dart, Elixir, Elm,
    Emacs Lisp, Erlang, F#, Fortran, GDScript, Gleam, Go, Groovy, Haskell, HTML, Java, JavaScript, Julia,
    Jupyter Notebook, Kotlin, Lua, MATLAB, Nim, Nix, Objective-C, OCaml, Odin, Pascal, Perl, PHP, PowerShell, Prolog,
    Python, R, Racket, Ruby, Rust, Scala, Scheme, Shell, Solidity, Svelte, Swift, TeX, TypeScript, Vala, Verilog,
    Vim Script, Vue, Zig"""

LANGUAGES = {name.strip().lower(): name.strip() for name in _NAMES.split(",")} | {
    "bash": "Shell",
    "cpp": "C++",
    "csharp": "C#",
    "elisp": "Emacs Lisp",
    "golang": "Go",
    "js": "JavaScript",
    "objc": "Objective-C",
    "ts": "TypeScript",
    "vimscript": "Vim Script",
}
# "Charts in HTML" and "a modal in Vue" say where a thing runs, which GitHub's main language for it seldom shows.
PLATFORMS = ("astro", "css", "html", "shell", "svelte", "tex", "vue")
LANGUAGE = f"(?:{'|'.join(map(re.escape, sorted(LANGUAGES, key=len, reverse=True)))})"


def spelt(name: str) -> str:
    """As GitHub does, if it is known here. GitHub's own addresses write "emacs-lisp"."""
    return LANGUAGES.get(name.lower()) or LANGUAGES.get(name.lower().replace("-", " "), name)


def named_in(text: str) -> list[str]:
    return list(map(spelt, re.findall(rf"(?<![\w.-]){LANGUAGE}(?![\w+#-]|\.\w)", text, re.IGNORECASE | re.ASCII)))
