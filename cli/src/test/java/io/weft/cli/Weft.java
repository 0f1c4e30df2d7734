package io.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.process.Console;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Runs the command in the test's own JVM, with an environment and streams of its own. */
public final class Weft {
  private final Map<String, String> environment = new HashMap<>();
  private InputStream in = InputStream.nullInputStream();
  private UnaryOperator<OutputStream> pipe = out -> out;
  private boolean terminal;
  private Optional<String> typed = Optional.empty();

  /** How a command ended. */
  public record Outcome(int status, String out, String err) {
    /** The output of a command that must have ended well. */
    public String success() {
      assertThat(status).as("the status of %s", this).isZero();
      return out;
    }

    /** The one line of a command that must have ended with this status. */
    public String failure(int expected) {
      assertThat(status).as("the status of %s", this).isEqualTo(expected);
      assertThat(err).hasLineCount(1).doesNotContain("Exception");
      return err;
    }
  }

  public Weft with(String variable, String value) {
    environment.put(variable, value);
    return this;
  }

  public Weft reading(byte[] input) {
    in = new ByteArrayInputStream(input);
    return this;
  }

  public Weft writingThrough(UnaryOperator<OutputStream> pipe) {
    this.pipe = pipe;
    return this;
  }

  public Weft onTerminal() {
    terminal = true;
    return this;
  }

  public Weft typing(String password) {
    typed = Optional.of(password);
    return this;
  }

  public Outcome run(String... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    PrintStream errors = new PrintStream(err, true, StandardCharsets.UTF_8);
    int status =
        Main.execute(
            new Console(environment, in, pipe.apply(out), errors, terminal, question -> typed),
            arguments);
    return new Outcome(
        status, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
  }
}
