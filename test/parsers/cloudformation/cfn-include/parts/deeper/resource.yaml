!Sub arn:aws:s3:::${Bucket}/${team}/*
