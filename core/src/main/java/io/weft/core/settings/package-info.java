/** Settings and URLs, each setting declared once. Uses nothing else of Weft. */
@Internal
@NullMarked
package io.weft.core.settings;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
