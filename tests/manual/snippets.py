"""Checks the fenced blocks of the manual, and fails on any that it cannot. See docs/architecture.md.

snippets.py write FOLDER PAGE...   writes the pages' C++ as sources, and prints their names
snippets.py check PAGE DATA        checks one page in a folder with links to all that is in DATA

`check` finds limber, manual_parse, manual_cpp and the Python that has limber's module on the PATH.
"""

import ast
import os
import re
import shlex
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SKIPPED = 77
BLOCK = re.compile(
    r"^(?P<notes>(?: *<!-- \w+: (?:(?!-->).)*-->\n)*)(?P<indent> *)(?P<fence>```+|~~~+)(?P<language>[^\n]*)\n"
    r"(?P<code>.*?)(?:^(?P=indent)(?P=fence)$|(?P<unclosed>\Z))", re.M | re.S)
NEEDS_HARDWARE = re.compile(r"realsense:|openni2:|ros2:|camera:[\d/]|limber devices|--select|--show")
NEEDS_MODULE = re.compile(r"import limber|python3 examples/")
HAS_MODULE = "LIMBER_HAS_MODULE" in os.environ
RUN = {"limber", "python3", "cd", "head", "ls", "mkdir", "cp", "export"}
# These build, install, or need the network or another project. Their syntax and our own paths are checked.
NOT_RUN = {"sudo", "apt", "cmake", "git", "pip", "source", "ros2"}


class Failure(Exception):
    pass


@dataclass
class Block:
    page: Path
    line: int
    language: str
    code: str
    notes: dict

    @property
    def name(self):
        return re.sub(r"\W", "_", f"{self.page.stem}_{self.line}").lower()


def blocks_of(page):
    text = page.read_text()
    for found in BLOCK.finditer(text):
        notes = {key: textwrap.dedent(value).strip()
                 for key, value in re.findall(r"<!-- (\w+): (.*?)-->", found["notes"], re.S)}
        language = found["language"].strip() if found["unclosed"] is None else "unclosed"
        yield Block(page, text.count("\n", 0, found.start("code")) + 1, language,
                    textwrap.dedent(found["code"]), notes)


def run(command, folder, **variables):
    done = subprocess.run(command, cwd=folder, env=os.environ | variables, text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode != 0:
        raise Failure(f"exit status {done.returncode}\n{done.stdout[-3000:]}")


def run_shell(script, folder, **variables):
    run(["bash", "-euxc", script], folder, **variables)


def is_program(block):
    return "int main(" in block.code


def cpp_runs(block):
    return not ("given" in block.notes or NEEDS_HARDWARE.search(block.code) or "argv" in block.code)


def write_cpp(folder, pages):
    """A whole program is a source of its own, so that it must include what it needs. All else shares one."""
    blocks = [block for page in pages for block in blocks_of(page)
              if block.language == "cpp" and "from" not in block.notes]
    sources = {}
    shared = ['#include "tests/manual/prelude.hpp"\n']
    functions = []
    for block in blocks:
        place = f'#line {block.line} "{block.page}"\n'
        if is_program(block):
            # Only main may leave out its return.
            code = block.code.replace("int main(", f"void {block.name}(").replace("return 1;", "return;")
            sources[block.name] = place + code
            functions.append(f"void {block.name}();\n")
        else:
            shared += re.findall(r"^#include.*\n", block.code, re.M)
            body = re.sub(r"^#include.*", "", block.code, flags=re.M)
            functions.append(f"void {block.name}({block.notes.get('given', '')}) {{\n{place}{body}}}\n")
    table = "".join(f'{{"{block.name}", {block.name}}},' for block in blocks if cpp_runs(block))
    main = f"int main(int, char** argv) {{ std::map<std::string, void (*)()>{{{table}}}.at(argv[1])(); }}\n"
    sources["fragments"] = "".join(shared + functions) + main
    for name, text in sources.items():
        file = folder / f"{name}.cpp"
        if not file.exists() or file.read_text() != text:
            file.write_text(text)
        print(file)


def check_cpp(block, folder):
    if cpp_runs(block):
        run(["manual_cpp", block.name], folder)


def commands_in(line):
    words = shlex.shlex(line, posix=True, punctuation_chars=True)
    words.whitespace_split = True
    commands = [[]]
    for word in words:
        if word in ("|", "&&", "||", ";", "&"):
            commands.append([])
        elif word in (">", ">>", "<"):
            next(words)
        elif commands[-1] or not re.match(r"\w+=", word):
            commands[-1].append(word)
    return [command for command in commands if command]


def parse_command(command, folder):
    program, *arguments = command
    if Path(program).name == "limber":
        run(["manual_parse", *arguments], folder)
    elif program.startswith(("scripts/", ".ci/")):
        if not os.access(ROOT / program, os.X_OK):
            raise Failure(f"{program} is no script of the project")
    elif program not in RUN | NOT_RUN:
        raise Failure(f"it is not known whether {program} may be run: add it to RUN or NOT_RUN")
    for word in arguments:
        if word.startswith(("scripts/", "examples/", "tests/")) and not (ROOT / word).exists():
            raise Failure(f"the project has no {word}")


def may_run(command):
    text = " ".join(command)
    return (command[0] in RUN and not re.match(r"python3 -m (pip|venv)", text)
            and not NEEDS_HARDWARE.search(text) and (HAS_MODULE or not NEEDS_MODULE.search(text)))


def check_shell(block, folder):
    run(["bash", "-nc", block.code], folder)
    script = [block.notes.get("given", "")]
    for line in block.code.replace("\\\n", " ").replace("build/bin/limber ", "limber ").splitlines():
        commands = commands_in(line)
        for command in commands:
            parse_command(command, folder)
        if all(map(may_run, commands)):
            script.append(line)
    run_shell("set -o pipefail\n" + "\n".join(script), folder)


def python_of(block):
    """What stands for a block in its page's script. Of one that needs hardware, the names are looked up."""
    code = "\n" * (block.line - 1) + block.code
    tree = ast.parse(code, str(block.page))
    if NEEDS_HARDWARE.search(block.code):
        code = "import limber\n" + "\n".join(
            ast.unparse(node) for node in ast.walk(tree)
            if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "limber")
    return f"{block.notes.get('given', '')}\nexec(compile({code!r}, {str(block.page)!r}, 'exec'))\n"


def check_excerpt(block):
    def lines_of(text):
        return [line.strip() for line in text.splitlines() if line.strip()]

    rest = iter(lines_of((ROOT / block.notes["from"]).read_text()))
    for line in lines_of(block.code):
        if line not in rest:
            raise Failure(f"{block.notes['from']} does not have this line, or not in this order: {line}")


def check_block(block, folder, python):
    """Python is only gathered, since a page's blocks build on each other."""
    if unknown := block.notes.keys() - {"given", "check", "from"}:
        raise Failure(f"there is no such note as {', '.join(unknown)}")
    if block.language == "unclosed":
        raise Failure("the block has no end")
    if "from" in block.notes:
        check_excerpt(block)
    elif "check" in block.notes:
        if "$BLOCK" not in block.notes["check"]:
            raise Failure("the check does not read $BLOCK")
        file = folder / f"{block.name}.{block.language}"
        file.write_text(block.code)
        run_shell(block.notes["check"], folder, BLOCK=file.name, MANUAL=str(Path(__file__).parent))
    elif block.language == "cpp":
        check_cpp(block, folder)
    elif block.language == "sh":
        check_shell(block, folder)
    elif block.language == "python":
        python.append(python_of(block))
    else:
        raise Failure(f'a block of "{block.language}" needs a note that says how to check it')


def check_links(page):
    def anchors_of(file):
        titles = re.findall(r"^#+ (.*)", BLOCK.sub("", file.read_text()), re.M)
        return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}

    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    for name, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            raise Failure(f"the link to {name}#{anchor} leads nowhere")


def check_page(page, data):
    failures = []
    python = []

    def attempt(line, check, *arguments):
        try:
            check(*arguments)
        except (Failure, SyntaxError, ValueError, OSError) as failure:
            failures.append(f"{page}:{line}: {failure}")

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for entry in [*data.iterdir(), ROOT / "examples"]:
            (folder / entry.name).symlink_to(entry)
        attempt(1, check_links, page)
        for block in blocks_of(page):
            attempt(block.line, check_block, block, folder, python)
        lacks_module = not HAS_MODULE and any(NEEDS_MODULE.search(block.code) for block in blocks_of(page))
        if python and not lacks_module:
            (folder / "page.py").write_text("".join(python))
            attempt(1, run, ["python3", "page.py"], folder)
    print("\n".join(failures) or ("Python was not run: no module." if lacks_module else "Passed."))
    return 1 if failures else SKIPPED if lacks_module else 0


if __name__ == "__main__":
    paths = [Path(argument).resolve() for argument in sys.argv[2:]]
    sys.exit(write_cpp(paths[0], paths[1:]) if sys.argv[1] == "write" else check_page(*paths))
