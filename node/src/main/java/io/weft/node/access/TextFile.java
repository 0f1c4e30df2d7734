package io.weft.node.access;

import io.weft.core.settings.Printable;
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
    // UTF-8 never has the bytes FE and FF, with which a UTF-16 byte-order mark starts.
    Charset charset =
        bytes.length > 0 && (bytes[0] & 0xFE) == 0xFE
            ? StandardCharsets.UTF_16
            : StandardCharsets.UTF_8;
    try {
      String text = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      return text.replaceFirst("^\\x{FEFF}", "").lines().toList();
    } catch (CharacterCodingException e) {
      throw new IOException(
          Printable.quote(file.toString()) + " is not UTF-8; save the file as that", e);
    }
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
