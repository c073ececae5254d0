from namt_core.progress import log, log_to_console


def test_log_to_console_without_terminal_prints_messages_verbatim(capsys):
    messages = ["short", "[bold]GET[/bold] :smile: " + " ".join(["word"] * 100), "two\n  lines"]
    with log_to_console():
        for message in messages:
            log.info("%s", message)
    assert capsys.readouterr().err == "\n".join(messages) + "\n"
