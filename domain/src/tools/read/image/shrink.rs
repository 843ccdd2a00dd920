//! Makes a photo or a large screenshot small enough to send.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::imageops::FilterType;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, Limits};

/// Providers scale an image to about this anyway.
const SIDE: u32 = 2000;
const JPEG_QUALITY: u8 = 85;

pub struct Small {
    pub bytes: Vec<u8>,
    pub media_type: &'static str,
    pub width: u32,
    pub height: u32,
}

/// PNG keeps text sharp, so it is tried first for all but a photo.
pub fn to_fit(bytes: &[u8], limit: usize) -> ImageResult<Small> {
    let reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    let (is_photo, mut decoder) = (reader.format() == Some(ImageFormat::Jpeg), reader.into_decoder()?);
    Limits::default().reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut picture = within(SIDE, DynamicImage::from_decoder(decoder)?);
    picture.apply_orientation(orientation);

    let mut small = encode(&picture, if is_photo { ImageFormat::Jpeg } else { ImageFormat::Png })?;
    let mut side = SIDE;
    while small.bytes.len() > limit {
        picture = within(side, picture);
        (small, side) = (encode(&picture, ImageFormat::Jpeg)?, side / 2);
    }
    Ok(small)
}

fn within(side: u32, picture: DynamicImage) -> DynamicImage {
    match picture.width().max(picture.height()) {
        longest if longest <= side => picture,
        // Far quicker and lighter, and as sharp where each pixel stands for so many.
        longest if longest >= 3 * side => picture.thumbnail(side, side),
        _ => picture.resize(side, side, FilterType::Triangle),
    }
}

fn encode(picture: &DynamicImage, format: ImageFormat) -> ImageResult<Small> {
    let mut bytes = Vec::new();
    match format {
        ImageFormat::Jpeg => {
            JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY).encode_image(&picture.to_rgb8())?
        }
        _ => picture.write_with_encoder(image::codecs::png::PngEncoder::new(&mut bytes))?,
    }
    Ok(Small { bytes, media_type: format.to_mime_type(), width: picture.width(), height: picture.height() })
}
