/** Machine-readable text: JSON output, and lists of class names. Uses nothing else of Weft. */
@Internal
@NullMarked
package io.weft.core.text;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
