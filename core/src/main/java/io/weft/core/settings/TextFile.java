package io.weft.core.settings;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/**
 * Reads a hand-edited text file, accepting the encodings and line ends that editors commonly write.
 */
public final class TextFile {
  private static final int LARGEST = 16 << 20;

  private TextFile() {}

  /**
   * Takes UTF-8, or UTF-16 after a byte-order mark, with any line ends. The exception's message is
   * for users.
   */
  public static List<String> readLines(Path file) throws IOException {
    byte[] bytes = read(file);
    boolean wide = bytes.length > 1 && (bytes[0] & 0xFF) + (bytes[1] & 0xFF) == 0xFE + 0xFF;
    Charset charset = wide ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8;
    ByteBuffer in = ByteBuffer.wrap(bytes);
    String text;
    try {
      text = charset.newDecoder().decode(in).toString();
    } catch (CharacterCodingException e) {
      String before = new String(bytes, 0, in.position(), charset) + ".";
      throw mistake(file, (int) before.lines().count(), "this is not UTF-8; save the file as that");
    }
    if (text.indexOf(0) >= 0) {
      throw mistake(file, 1, "this is not UTF-8 text; save the file as that");
    }
    return text.replaceFirst("^\\x{FEFF}", "").lines().toList();
  }

  private static byte[] read(Path file) throws IOException {
    String failed = "Cannot read " + Printable.quote(file.toString()) + ": ";
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(LARGEST + 1);
    } catch (NoSuchFileException e) {
      throw new IOException(failed + "there is no such file", e);
    } catch (AccessDeniedException e) {
      throw new IOException(failed + "this user may not read it", e);
    } catch (IOException e) {
      throw new IOException(failed + Printable.reason(e), e);
    }
    if (bytes.length > LARGEST) {
      throw new IOException(failed + "it is larger than " + Printable.size(LARGEST));
    }
    return bytes;
  }

  /** An error that names the file and the line, counted from 1. */
  public static IOException mistake(Path file, int line, String what) {
    return new IOException(Printable.quote(file.toString()) + ", line " + line + ": " + what);
  }
}
