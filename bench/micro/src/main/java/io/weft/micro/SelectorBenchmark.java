package io.weft.micro;

import io.weft.core.message.MessageView;
import io.weft.core.selector.MessageSelector;
import io.weft.core.selector.SelectorException;
import java.util.Objects;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** Measures compiling a selector, and evaluating it against an encoded message that matches. */
public class SelectorBenchmark extends Nanoseconds {
  @Param({
    "JMSPriority > 3",
    "region = 'emea'",
    "symbol LIKE 'W_FT%.L'",
    "region IN ('amer', 'apac', 'emea') AND quantity * 2 BETWEEN 50 AND 500"
  })
  public String text = "TRUE";

  private final byte[] message = Order.encoded();
  private final MessageView view = new MessageView();

  @SuppressWarnings("NullAway.Init") // JMH runs the set-up first.
  private MessageSelector selector;

  @Setup
  public void compileOnce() throws SelectorException {
    selector = compile();
  }

  @Benchmark
  public MessageSelector compile() throws SelectorException {
    return Objects.requireNonNull(MessageSelector.compile(text));
  }

  @Benchmark
  public boolean match() {
    return selector.matches(view.wrap(message, 0, message.length), 1);
  }
}
