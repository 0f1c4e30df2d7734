/**
 * What a client and a node say to each other on a link: the frames, and the requests and replies
 * that some of them carry. May use {@code codec}, {@code message}, {@code settings} and {@code
 * transport}.
 */
@Internal
@NullMarked
package io.weft.core.protocol;

import io.weft.core.Internal;
import org.jspecify.annotations.NullMarked;
